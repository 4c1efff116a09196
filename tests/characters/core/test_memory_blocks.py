from characters.core.memory_blocks import MemoryBlock, parse_memory_block, read_memory_blocks

FRIENDS = (
    "---\r\nlabel: friends\r\ntitle: Who she knows\r\n---\r\n\r\nThe baker saves her rolls.\r\n"
)


def test_faulty_and_repeated_files_are_skipped_by_name():
    blocks, warnings = read_memory_blocks(
        [
            ("friends.md", FRIENDS),
            ("bare.md", "No frontmatter."),
            ("again.md", FRIENDS),
            ("spaced.md", "---\ntitle: Home\nlabel: my home\n---\n"),
            ("unlabelled.md", "---\ntitle: Home\n---\n"),
            ("work.md", FRIENDS.replace("friends", "work")),
        ],
        taken=["work"],
    )
    assert blocks == [MemoryBlock("friends", "Who she knows", "", "The baker saves her rolls.")]
    assert [(warning.path, warning.code, warning.line) for warning in warnings] == [
        ("bare.md", "memory-block.no-frontmatter", 1),
        ("again.md", "memory-block.duplicate", None),
        ("spaced.md", "memory-block.bad-label", 3),
        ("unlabelled.md", "memory-block.bad-label", 2),
        ("work.md", "memory-block.duplicate", None),
    ]


def test_a_block_survives_export():
    block = MemoryBlock("007", "往事: 一", "Read when #home comes up", "First.\n---\nSecond.")
    assert parse_memory_block(block.as_markdown()) == (block, [])
