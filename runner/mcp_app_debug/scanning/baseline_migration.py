"""Brings a baseline of version 1 up to date."""

from __future__ import annotations

from mcp_app_debug.baseline import Baseline, fingerprint_of

# Version 1 knew these warnings, which --require can make failures, by a sentence. Each now has a key.
_KEY_OF_SENTENCE = {
    "Hosts that send a view later results leave it broken.": "throws",
    "A host may send the data to the first connection alone, or drop the view.": "initialize twice",
    "We clicked with a field left empty, which a tool may rightly refuse.": "unfilled",
    "It may not: ext-apps#761 and claude-ai-mcp#40 report it; Claude's docs, MCPJam's probes and "
    "claude-ai-mcp#375 say otherwise.": "disputed",
    "The evidence is thin: one report, on version 3.1.17.": "disputed",
    "A host may use either.": "listing differs",
    "Claude refuses to mount a view whose domain is not the one that it derives from the "
    "connector's URL.": "unverified",
    "That slows the whole chat down.": "console flood",
    "Unless it is there for the user to draw on, the result was not drawn.": "canvas",
    "It may never have drawn its result. With --profile, a mount without the result tells.": "unchanged",
    "Nothing is known of what its users will see.": "drawn",
    "A host that pings takes the server for dead.": "ping",
    "The rest is behind a scrollbar inside the chat.": "too tall",
    "On a phone the whole view scrolls sideways.": "too wide",
    "The model, and every host without views, gets nothing.": "no text",
    "That may be right, but the view was not seen with data.": "refused",
}


def migrated(baseline: Baseline) -> Baseline:
    if baseline.schema_version > 1:
        return baseline
    new = {fingerprint_of(sentence): fingerprint_of(key) for sentence, key in _KEY_OF_SENTENCE.items()}
    accepted = (
        entry.model_copy(update={"fingerprint": new.get(entry.fingerprint, entry.fingerprint)})
        for entry in baseline.accepted
    )
    return baseline.model_copy(update={"schema_version": 2, "accepted": tuple(accepted)})
