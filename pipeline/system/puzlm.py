"""Which PuzLM reads the tokens. The one that makes them must be the one that assembles from them."""

from models.puzlm.network import PuzLM
from models.puzlm.storage import load_puzlm
from models.weights import weights_path
from pipeline.system.job import Job
from pipeline.system.loading import loaded


def puzlm(job: Job, *, alone: bool = False) -> PuzLM:
    """For tokens `alone`, other weights are shipped. A person's own serve for both."""
    if alone and not has_own_puzlm(job):
        return loaded("puzlm-tokens", load_puzlm, Job())
    return loaded("puzlm", load_puzlm, job)


def has_own_puzlm(job: Job) -> bool:
    return weights_path("puzlm", job.models) != weights_path("puzlm")
