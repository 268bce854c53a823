"""The flags of the `llm` editor, which several commands take."""

from argparse import ArgumentParser, BooleanOptionalAction

from ...editors.llm.providers import PROVIDERS


def add_llm_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the llm editor").add_argument
    providers = ", ".join([*PROVIDERS, "azure"])
    add("--base-url", metavar="URL", help=f"an OpenAI-compatible endpoint, or {providers}")
    add("--model", metavar="NAME")
    add("--api-key-env", metavar="VARIABLE", help="the environment variable that holds the key")
    add(
        "--header-env",
        action="append",
        metavar="HEADER=VARIABLE",
        help="send this header, with the value of this environment variable; repeat it for more",
    )
    add("--restarts", type=int, metavar="N", help="default: 4")
    add("--concurrency", type=int, metavar="N", help="calls at once; default: 16")
    add("--deadline", type=float, metavar="SECONDS", help="per call; default: 180")
    add("--token-cap", type=int, metavar="N", help="stop a session at this many tokens in all")
    add("--reply-tokens", type=int, metavar="N", help="default: 4096, or 16384 when thinking")
    add("--thinking", action=BooleanOptionalAction, help="default: off")
    add("--temperature", type=float, metavar="T", help="default: 0")
    add("--prompt", metavar="FILE", help="a template to use in place of the usual prompt")
