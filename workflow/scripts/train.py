"""Train one method."""

from patchsr.imaging.degradation import Degradation
from patchsr.methods import method_class
from patchsr.methods._model import Model
from patchsr.store.files import read_planes
from patchsr.store.running import job

with job(snakemake):
    settings = snakemake.params.settings
    method = method_class(settings["method"])(**settings["parameters"])
    degradation = Degradation(**settings["degradation"])
    images = read_planes(snakemake.input.images)
    base = Model.load(snakemake.input.base) if snakemake.input.base else None
    Model.train(method, images, degradation, settings["seed"], base).save(snakemake.output[0])
