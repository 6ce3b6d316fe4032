"""ChatGPT's `conversations.json`, in which each conversation is a tree.

OpenAI publishes no format. This follows public exports of 2024 and 2025, and the programs that read
them: `mapping` has the nodes under ids of any form and in any order, and what the user last saw is
the path from `current_node` up by `parent`. Editing a prompt or asking again starts a branch.
"""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from discviz.base.progress import Progress, tracked
from discviz.base.words import shortened
from discviz.formats.account import NO_WORDS, RECORDS
from discviz.formats.fields import as_string, joined_lists
from discviz.formats.messages import ATTACHMENT, Chat, ChatMessage
from discviz.formats.names import Namer
from discviz.formats.reading import Fault, Reading
from discviz.formats.times import from_epoch

_METADATA_FILES = (
    r"(?:user|user_settings|message_feedback|model_comparisons|shared_conversations|group_chats"
    r"|shopping|sora)\.json"
)
_HIDDEN_CONTENT = {
    "thoughts": "the model's reasoning",
    "reasoning_recap": "the model's reasoning",
    "user_editable_context": "hidden by ChatGPT",
    "model_editable_context": "hidden by ChatGPT",
}
"""The reason for leaving a message out, by its `content_type`."""
# Private characters enclose what the page draws as a name, a link or the mark of a source.
_NAMED = re.compile(
    r'\ue200entity\ue202\["[^"]*",\s*"([^"]*)"[^\ue200\ue201]*\ue201'
    r"|\ue200(?:url|entity)\ue202([^\ue200-\ue202]*)[^\ue200\ue201]*\ue201"
)
_CITED = re.compile(r"\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]|【[\d:]+†[^【】]*】")
_EVENT_LENGTH = 200
"""Notices are cut to this many characters, since a tool may return a whole web page."""


def _object(value: Any, key: str) -> dict[str, Any]:
    inner = value.get(key) if isinstance(value, dict) else None
    return inner if isinstance(inner, dict) else {}


def conversations_in(values: Sequence[Any]) -> list[Any]:
    """The conversations in a file's JSON values; none unless it is ChatGPT's export."""
    found = joined_lists(values)
    nodes = (node for each in found[:30] for node in _object(each, "mapping").values())
    return found if any(isinstance(node, dict) and "parent" in node for node in nodes) else []


def read(path: Path, conversations: Sequence[Any], reading: Reading, progress: Progress) -> None:
    reading.format, reading.metadata_files = "records", (path.parent, _METADATA_FILES)
    reading.count_dialogues(path, len(conversations))
    namer = Namer()
    for number, conversation in enumerate(tracked(conversations, progress), 1):
        place, counts = f"conversation {number}", Counter[str]()
        with reading.part(path, place):
            if not (isinstance(conversation, dict) and "mapping" in conversation):
                raise Fault('it has no "mapping"')
            nodes = _object(conversation, "mapping")
            branch = _branch(nodes, conversation.get("current_node")) if nodes else []
            counts["on a branch that was abandoned"] = len(nodes) - len(branch)
            found = [_message(_object(node, "message")) for node in branch]
            counts.update(each for each in found if isinstance(each, str))
            id_ = as_string(conversation.get("id") or conversation.get("conversation_id"), "id")
            name = namer(id_ or (f"{path.stem}_{number}" if len(conversations) > 1 else path.stem))
            messages = [each for each in found if isinstance(each, ChatMessage)]
            title = as_string(conversation.get("title"), "title")
            reading.chats.append(Chat(name, messages, title, name, place))
            reading.account.update(counts, **{RECORDS: len(nodes)})


def _branch(nodes: dict[str, Any], last: object) -> list[Any]:
    """The nodes from the root down to `last`, or to the only leaf if there is no such node."""
    parents = {id_: str(n.get("parent")) for id_, n in nodes.items() if isinstance(n, dict)}
    if str(last) not in parents:
        leaves = parents.keys() - parents.values()
        if len(leaves) != 1:
            raise Fault('it has several branches, and no "current_node" that says which was kept')
        (last,) = leaves
    branch, id_ = [], str(last)
    while id_ in parents:
        branch.append(nodes[id_])
        id_ = parents.pop(id_)
    if id_ in nodes or (id_ != "None" and not nodes.keys() >= set(parents.values())):
        raise Fault(f"its tree is broken at the node {shortened(id_, 40)}")
    return branch[::-1]


def _message(data: dict[str, Any]) -> ChatMessage | str:
    """A node's message, or else the reason for leaving it out."""
    content, author = _object(data, "content"), _object(data, "author")
    if reason := _HIDDEN_CONTENT.get(str(content.get("content_type"))):
        return reason
    if _object(data, "metadata").get("is_visually_hidden_from_conversation"):
        return "hidden by ChatGPT"
    parts = content.get("parts")
    parts = parts if isinstance(parts, list) else [content.get("text") or content.get("result")]
    # A spoken message has its words in a part of its own. A picture has none.
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    text = "\n".join(as_string(each, "a part") for each in texts if isinstance(each, str))
    text = _CITED.sub("", _NAMED.sub(lambda found: found[1] or found[2] or "", text)).strip()
    if not text and not any(isinstance(part, dict) for part in parts):
        return NO_WORDS
    text = text or ATTACHMENT
    role, tool = (
        as_string(author.get("role"), "role"),
        as_string(data.get("recipient"), "recipient"),
    )
    time = from_epoch(as_string(data.get("create_time"), "create_time"))
    if role.lower() not in ("tool", "system") and tool in ("", "all"):
        return ChatMessage(role.strip(), text, time)
    source = as_string(author.get("name"), "name") or role
    source = source if tool in ("", "all") else f"{source} to {tool}"
    return ChatMessage("", shortened(f"{source}: {text}", _EVENT_LENGTH), time, notice=True)
