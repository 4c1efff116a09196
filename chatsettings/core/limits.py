"""Every bound on what a chat setting may hold or do. `docs/chat-settings.md` states them."""

DOCUMENT_CHARACTERS = 40_000_000
DOCUMENT_NESTING = 50
FIELDS = 500
RULES = 1_000
INJECTIONS = 20_000
#: Of all a setting's patterns, templates and keywords: each costs time and memory to compile.
SETTING_PIECES = 500_000
#: Problems of one kind that are listed. Past this many, more would not help anyone.
PROBLEMS = 100

TEMPLATE_CHARACTERS = 200_000
#: Blocks in blocks, and brackets in an expression or a keyword condition.
NESTING = 40
#: A text field's value, and text that `+` joins.
VALUE_CHARACTERS = 10_000

PATTERN_CHARACTERS = 10_000
PATTERN_NESTING = 20
PATTERN_GROUPS = 200
#: The engine writes counted repeats out when it compiles, which no timeout can stop.
PATTERN_EXPANSION = 10_000

#: Characters that the rules may add to a message, or that one template may put out.
GROWTH = 250_000
#: A rule's matches times the pieces of its template.
RULE_STEPS = 300_000
#: Of the text after each rule, in a trace.
TRACED_CHARACTERS = 5_000
INJECTED_CHARACTERS = 2_000_000
SCANNED_MESSAGES = 1_000
RECURSION_PASSES = 20

#: Processor seconds for all the patterns of one job. Each may take a quarter of what is left.
MESSAGE_SECONDS = 1.0
REQUEST_SECONDS = 0.4
DRAFT_SECONDS = 0.03

#: What the studio keeps and plays: saved rehearsals, the steps of each, and the time for them all.
REHEARSALS = 30
REHEARSAL_STEPS = 200
REHEARSAL_SECONDS = 5.0
