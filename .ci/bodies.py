"""Checks request bodies against the types in the providers' official SDKs.

usage: bodies.py PROMPTC
"""

import copy
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import pydantic
from anthropic.types import message_create_params
from google.genai import types as gemini
from openai.types.chat import completion_create_params
from openai.types.responses import response_create_params

Body = dict[str, Any]

SET = Path(__file__).parent.parent / "tests/fixtures/replies"
WITH_SEED = ["openai", "openai-compatible", "gemini"]
PHOTOS = ["data:image/png;base64,UE5H", "https://example.com/b.jpg", "data:application/pdf;base64,UERG"]
CALL = {"id": "c1", "name": "read_file", "arguments": {"path": "a"}, "signature": "c2ln"}
THINKING = {"api": "anthropic", "json": {"type": "thinking", "thinking": "Hm.", "signature": "s"}}
HISTORY = [
    {"role": "user", "content": "Earlier."},
    {"role": "assistant", "content": "Reading.", "tool_calls": [CALL], "echoes": [THINKING]},
    {"role": "tool", "content": "No file.", "tool_result": {"id": "c1", "name": "read_file", "is_error": True}},
]


def walked(value: object) -> object:
    """`value` with every list read, since pydantic checks an `Iterable` only then."""
    if isinstance(value, Mapping):
        return {key: walked(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [walked(item) for item in value]
    return value


def typed_dict(params: type) -> Callable[[Body], None]:
    model = pydantic.create_model("Strict", __config__=pydantic.ConfigDict(extra="forbid"), body=(params, ...))

    def check(body: Body) -> None:
        if walked(dict(model.model_validate({"body": body}))["body"]) != body:
            raise ValueError("the SDK's types read the body as something else")

    return check


def check_gemini(body: Body) -> None:
    if set(body) - {"systemInstruction", "contents", "tools", "toolConfig", "generationConfig"}:
        raise ValueError(f"an unknown key in {list(body)}")
    for content in [body["systemInstruction"], *body["contents"]]:
        gemini.Content.model_validate_json(json.dumps(content))
    for tool in body["tools"]:
        gemini.Tool.model_validate(tool)
    gemini.ToolConfig.model_validate(body["toolConfig"])
    gemini.GenerationConfig.model_validate(body["generationConfig"])


CHECKS: dict[str, Callable[[Body], None]] = {
    "openai": typed_dict(completion_create_params.CompletionCreateParamsNonStreaming),
    "openai-compatible": typed_dict(completion_create_params.CompletionCreateParamsNonStreaming),
    "openai-responses": typed_dict(response_create_params.ResponseCreateParamsNonStreaming),
    "anthropic": typed_dict(message_create_params.MessageCreateParamsNonStreaming),
    "gemini": check_gemini,
}


def body_for(api: str, promptc: str) -> Body:
    with tempfile.NamedTemporaryFile("w") as history, tempfile.TemporaryDirectory() as folder:
        config = Path(shutil.copytree(SET, folder, dirs_exist_ok=True)) / "prompts.toml"
        settings = 'reasoning = "low"\ntool_choice = "read_file"\n' + ("seed = 7\n" if api in WITH_SEED else "")
        without_apis = re.sub(r"(?m)^apis = .*$", "", config.read_text())
        config.write_text(without_apis.replace("[request]\n", f"[request]\n{settings}"))
        json.dump(HISTORY, history)
        history.flush()
        values = ["--var", "task=Go.", "--var", f"photos={json.dumps(PHOTOS)}", "--history", history.name]
        command = [promptc, "request", folder, "review", "--api", api, *values]
        body: Body = json.loads(subprocess.check_output(command))
        return body


def with_a_slip(body: Body) -> Body:
    """The control: a wrong key in the last part of the last message."""
    body = copy.deepcopy(body)
    last = (body.get("messages") or body.get("input") or body["contents"])[-1]
    part = (last.get("content") or last["parts"])[-1]
    part["txt"] = part.pop("text")
    return body


def main(promptc: str) -> None:
    for api, check in CHECKS.items():
        body = body_for(api, promptc)
        if api == "anthropic":
            # Its older models take this setting, but its SDK no longer has a type for it.
            del body["temperature"]
        if api == "openai-compatible":
            # Gemini's compatible endpoint wants a call's signature back in a key that OpenAI's SDK does not have.
            call = next(message for message in body["messages"] if "tool_calls" in message)["tool_calls"][0]
            if call.pop("extra_content") != {"google": {"thought_signature": CALL["signature"]}}:
                sys.exit(f"{api}: the call's signature is not sent back")
        check(body)
        try:
            check(with_a_slip(body))
        except ValueError:
            print(f"{api}: the body passes, and the control fails")
        else:
            sys.exit(f"{api}: a wrong body passes, so this check shows nothing")


if __name__ == "__main__":
    main(sys.argv[1])
