"""How whatever is derived from the ledger (status, memory, summaries, the index) stays true to it.

Each is sent inside the transaction that made the change, with `stage` as an argument.
"""

from django.dispatch import Signal

#: Entries from `seq` on were taken back or brought back. Their `active` flags are already right.
story_rewound = Signal()
#: The text of `entry` was edited, deleted, hidden from the model or shown to it again.
message_reworded = Signal()
#: `branch`, a new Stage, has copies of the active entries up to `seq`, at the same positions.
#: `seats` maps the old seats' ids to the new.
story_branched = Signal()
#: The session is about to be deleted. `keep_memories` is the host's choice.
session_ending = Signal()
#: `seat` has left, and what it kept for this session goes with it.
seat_vacated = Signal()
#: The last of the `entries` that `turn` wrote has been revealed.
turn_spoken = Signal()
#: A chat that was one person's now lets others in. What it knew of them from elsewhere must go.
room_opened = Signal()
