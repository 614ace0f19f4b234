"""The differences that the differential proof tolerates. Each is a row of docs/fidelity.md."""

from enum import Enum
from typing import Any

from .artifacts import REPOSITORY


class Row(Enum):
    """The first column of that row."""

    BATCH_ID = "A batch's own `UNIQ_KEY`"
    BAD_BATCH = "A malformed or oversized batch"
    BAD_DELAY = "A `DELAY` that is no number"
    BAD_SQL = "A pull that brings malformed SQL92"
    BRIEF_HEARTBEAT = "A heartbeat without subscriptions, for a group with no member"
    DIRECT_FLAGS = "A request that a member consume a message (309)"
    GROUPS_OF_TOPIC = "The groups of a topic (request 300)"
    MISSING_FIELD = "A required field that is missing or malformed"
    QUEUE_COUNT = "A topic's count of queues"
    RATES = "Rates and daily totals"
    SYSTEM_OFFSETS = "Offsets that the broker keeps for itself"
    SYSTEM_SEND = "Sends to `rmq_sys_*`"
    TIMER_STAMPS = "A fired timer's properties"
    UNMODELLED_FIELDS = "Fields of what is not modelled"


TIMER_STAMPS = ("TIMER_ENQUEUE_MS", "TIMER_DEQUEUE_MS")
_RATES = ("consumeTps", "topicPutTps")

# These are passed over only while they have these values.
_UNMODELLED_FIELDS: dict[str, Any] = {
    "attributes": {},
    "enableActingMaster": False,
    "forbiddenTable": {},
    "groupRetryPolicy": {"type": "CUSTOMIZED"},
    "stateVersion": 0,
    "topicQueueMappingDetailMap": {},
    "topicQueueMappingInfoMap": {},
}


def excuse_field(name: str, value: Any) -> Row | None:
    """Why this member of a JSON body is not compared, if it is not."""
    if name in _RATES:
        return Row.RATES
    if name.endswith(("@broadcast", "@CID_RMQ_SYS_TRANS", "@CID_RMQ_SYS_REVIVE_GROUP")):
        return Row.SYSTEM_OFFSETS
    if name == "groupTopicMap":  # which repeats the keys of the offset table
        return Row.UNMODELLED_FIELDS
    if name in _UNMODELLED_FIELDS and _UNMODELLED_FIELDS[name] == value:
        return Row.UNMODELLED_FIELDS
    return None


def unlisted_rows() -> list[Row]:
    page = (REPOSITORY / "docs" / "fidelity.md").read_text()
    return [row for row in Row if f"\n| {row.value} |" not in page]
