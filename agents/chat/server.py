"""A model behind an OpenAI-compatible server."""

import base64
import io
import os
import threading
from collections.abc import Callable, Mapping
from functools import cached_property
from importlib import import_module
from multiprocessing.pool import ThreadPool
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from PIL import Image

from ...envs import checks
from ...envs.system.extras import needs_extra

KEY_VARIABLE = "SWIPEGYM_API_KEY"
_LONGEST_CAUSE, _SHORTEST_SECRET = 400, 8
_TRIES_AT_A_BROKEN_ANSWER = 3

Messages = list[dict[str, Any]]


class Reply(NamedTuple):
    """A model's answer. A server may not count tokens, or say why the reply ended."""

    reply: str
    prompt_tokens: int | None = None
    reply_tokens: int | None = None
    finish_reason: str | None = None


def user_message(observation: str | Mapping[str, Any]) -> dict[str, Any]:
    if isinstance(observation, str):
        return {"role": "user", "content": observation}
    Image.fromarray(observation["image"]).save(png := io.BytesIO(), "png")
    url = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    parts = [
        {"type": "image_url", "image_url": {"url": url}},
        {"type": "text", "text": observation["prompt"]},
    ]
    return {"role": "user", "content": parts}


def _checked_url(base_url: Any) -> str:
    """No error quotes the URL, since a key may have been put in it."""
    parts = urlsplit(base_url if isinstance(base_url, str) else "")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("base_url must begin with http:// or https://, as in http://localhost:8000/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError(f"base_url may have no user, password or query: put any key in {KEY_VARIABLE}")
    return base_url


class ChatModel:
    """A language model behind an OpenAI-compatible server, as an agent for `evaluate`.

    It needs the `llm` extra. The key is read from the environment variable `SWIPEGYM_API_KEY`, and never from
    `OPENAI_API_KEY`, which may be meant for another server.

    Args:
        name: The model's name on the server.
        base_url: The server's address, such as `"http://localhost:8000/v1"`.
        concurrency: The most requests that are open at once.
        max_tokens: The most tokens in a reply. By default, the server chooses.
        temperature: The sampling temperature. By default, the server chooses.
        retries: How many times to retry a request that fails in a way that may pass.
        timeout: The most seconds to wait for one reply.
    """

    def __init__(
        self,
        name: str,
        base_url: str,
        *,
        concurrency: int = 8,
        max_tokens: int | None = None,
        temperature: float | None = None,
        retries: int = 6,
        timeout: float = 600.0,
    ) -> None:
        if not (isinstance(name, str) and name):
            raise ValueError(f"a model's name must be text, not {checks.show(name)}")
        self.name, self.base_url = name, _checked_url(base_url)
        self.concurrency = checks.whole_number("concurrency", concurrency, 1, 1024)
        self.retries, self.timeout = (
            checks.whole_number("retries", retries, 0, 100),
            checks.finite_number("timeout", timeout),
        )
        self.sampling: dict[str, Any] = {}
        if max_tokens is not None:
            self.sampling["max_tokens"] = checks.whole_number("max_tokens", max_tokens, 1)
        if temperature is not None:
            self.sampling["temperature"] = checks.finite_number("temperature", temperature)
        _ = self._client  # Made now, so that a missing extra or a bad key is found before any work.

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_client", "_key")}

    @cached_property
    def _key(self) -> str:
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise ValueError(f"{KEY_VARIABLE} has a character that no key has, such as a line break")
        return key

    @cached_property
    def _client(self) -> Any:
        with needs_extra("llm", "a model's server"):
            openai = import_module("openai")
        # The client would fill these in from variables that are meant for OpenAI's own server.
        headers = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.Omit())
        limits = {"max_retries": self.retries, "timeout": self.timeout}
        return openai.OpenAI(
            base_url=self.base_url, api_key=self._key or "none", default_headers=headers, **limits
        )

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text

    def _read(self, answer: Any) -> Reply:
        choice, usage = answer.choices[0], answer.usage
        if choice.finish_reason in ("error", "abort") or not isinstance(choice.message.content, str | None):
            raise TypeError
        counts = [getattr(usage, name, None) for name in ("prompt_tokens", "completion_tokens")]
        prompt_tokens, reply_tokens = (each if isinstance(each, int) else None for each in counts)
        reason = choice.finish_reason and self._without_key(str(choice.finish_reason))
        text = choice.message.content or ""
        # Local servers take a dummy key such as "x", which a reply may have by chance.
        text = self._without_key(text) if len(self._key) >= _SHORTEST_SECRET else text
        return Reply(text, prompt_tokens, reply_tokens, reason)

    def _reply(self, messages: Messages) -> Reply:
        """The client retries timeouts, lost connections and the statuses 408, 409, 429 and 5xx."""
        cause = "its answer is not a chat completion"
        for _ in range(min(self.retries + 1, _TRIES_AT_A_BROKEN_ANSWER)):
            try:
                create = self._client.chat.completions.create
                return self._read(create(model=self.name, messages=messages, **self.sampling))
            except import_module("openai").OpenAIError as error:
                cause = str(error)
                break
            except (AttributeError, IndexError, TypeError, ValueError):
                pass
        # Raised out here, so that no chained error carries the server's words, which may quote the key.
        raise ConnectionError(
            f"{self.name} at {self.base_url} failed: {self._without_key(cause)[:_LONGEST_CAUSE]}"
        )

    def ask(self, conversations: Mapping[int, Messages], on_reply: Callable[[int, Reply], Any]) -> None:
        """Ask for a reply to each conversation, with several requests open at once.

        After a failure or Ctrl-C, no more requests are made, and those that are open are waited for.

        Args:
            conversations: Each conversation's messages, by any number.
            on_reply: Is given a conversation's number and its reply as that arrives, on another thread.

        Raises:
            ConnectionError: A request failed, even after its retries.
        """
        stopped = threading.Event()

        def ask_one(number: int) -> None:
            try:
                if not stopped.is_set():
                    on_reply(number, self._reply(conversations[number]))
            except BaseException:
                stopped.set()
                raise

        # Unlike an executor's, these threads do not hold the program back from a second Ctrl-C.
        with ThreadPool(max(min(self.concurrency, len(conversations)), 1)) as pool:
            asked = pool.map_async(ask_one, conversations, chunksize=1)
            try:
                asked.get()
            finally:
                stopped.set()
                asked.wait()
