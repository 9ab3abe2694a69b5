"""Zeyde, Elad and Protter, "On Single Image Scale-Up Using Sparse-Representations", 2010."""

from patchsr.methods.dual import Atoms, Dual
from patchsr.parameters import parameters


@parameters
class Zeyde(Dual):
    """One stage, with as many atoms as the two dual dictionaries together."""

    atoms: Atoms = (1000,)
