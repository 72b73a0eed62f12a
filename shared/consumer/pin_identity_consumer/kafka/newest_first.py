"""Reads a long topic in slices, from its end to its start.

A topic holds several snapshots of each user, and only the newest counts. A cache that meets that
one first can pass over the others, which takes a tenth of the time that applying them would.
"""

from collections.abc import Generator

from pin_identity_consumer.kafka.reader import Message, Reader

# Going to a slice throws away the records that the client has fetched ahead, so slices are few.
_MOST_SLICES = 8
_SHORTEST_SLICE = 3000


def read_newest_first(reader: Reader) -> Generator[list[Message], None, None]:
    """Yield every record that a new reader has before it, or none if the topic is short.

    Afterwards the reader is past what was yielded. After a failure it is back at the topic's start.
    """
    extent = reader.extent()
    lengths = {each: end - extent.starts[each] for each, end in extent.ends.items()}
    slices = min(_MOST_SLICES, max(lengths.values(), default=0) // _SHORTEST_SLICE)
    if slices < 2:
        return

    def border(number: int) -> dict[int, int]:
        return {
            each: extent.starts[each] + length * number // slices
            for each, length in lengths.items()
        }

    try:
        for number in reversed(range(slices)):
            yield from reader.read_between(border(number), border(number + 1))
        reader.go_to(extent.ends)
    except BaseException:
        reader.start_over()  # Its offsets would claim all the earlier slices, which are not read.
        raise
