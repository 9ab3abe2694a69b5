"""Train one method."""

from patchsr.experiment.stack import read_planes
from patchsr.experiment.store import Job
from patchsr.imaging.degradation import Degradation
from patchsr.methods import method_class
from patchsr.methods._model import Model


def run(job: Job) -> None:
    """Write the model."""
    settings = job.settings
    method = method_class(settings["method"])(**settings["parameters"])
    images = list(read_planes(job.input("images"))) if method.learns else []
    Model.train(method, images, Degradation(**settings["degradation"]), settings["seed"]).save(
        job.output
    )
