"""Downloading from a server that limits its rate and drops connections."""

import email.utils
import functools
import sys
import time

import requests
import tenacity
from tqdm import tqdm

from patchsr.errors import InputError

ATTEMPTS = 12
BACK_OFF = tenacity.wait_exponential(multiplier=0.5, max=120)
"""With `ATTEMPTS`, this waits out about eight minutes of refusals for one file."""
STALL_SECONDS = 30.0
LONGEST_WAIT = 900
_ATTEMPTS_WITHOUT_ANSWER = 4
"""If no server has answered yet, there is probably no network."""


class Downloader:
    """Keeps its connection open from one file to the next."""

    def __init__(self) -> None:
        self._session, self._was_answered = requests.Session(), False

    def get(self, url: str) -> bytes:
        """The content at `url`, or an `InputError` with the cause."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_is_passing),
            wait=lambda state: max(BACK_OFF(state), _asked_to_wait(state)),
            stop=self._gives_up,
            before_sleep=functools.partial(_announce, url),
            reraise=True,
        )
        try:
            return retrying(self._attempt, url)
        except requests.RequestException as error:
            raise InputError(_cause(url, error)) from None

    def _attempt(self, url: str) -> bytes:
        response = self._session.get(url, timeout=STALL_SECONDS)
        self._was_answered = True
        response.raise_for_status()
        return response.content

    def _gives_up(self, state: tenacity.RetryCallState) -> bool:
        attempts = ATTEMPTS if self._was_answered else _ATTEMPTS_WITHOUT_ANSWER
        return state.attempt_number >= attempts or _asked_to_wait(state) > LONGEST_WAIT


def _is_passing(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError):
        status = error.response.status_code
        return status in (408, 429) or status >= 500 or "Retry-After" in error.response.headers
    passing = requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError
    return isinstance(error, passing)


def _asked_to_wait(state: tenacity.RetryCallState) -> float:
    """The seconds of Retry-After, which is a number or a date."""
    response = getattr(state.outcome and state.outcome.exception(), "response", None)
    text = "" if response is None else response.headers.get("Retry-After", "").strip()
    date = email.utils.parsedate_tz(text)
    return (
        email.utils.mktime_tz(date) - time.time() if date else int(text) if text.isdecimal() else 0
    )


def _announce(url: str, state: tenacity.RetryCallState) -> None:
    assert state.outcome
    if state.upcoming_sleep >= 1:
        cause = _cause(url, state.outcome.exception())
        tqdm.write(f"{cause}; waiting {state.upcoming_sleep:.0f} s", file=sys.stderr)


def _cause(url: str, error: BaseException | None) -> str:
    if isinstance(error, requests.HTTPError):
        wait = error.response.headers.get("Retry-After")
        return (
            f"{url} answered HTTP {error.response.status_code}"
            + f" (Retry-After: {wait})" * bool(wait)
        )
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return f"the download from {url} was cut off"
    return f"no connection to {url} ({type(error).__name__})"
