from agent_record.facts import Say, Thread
from agent_record.store.parts import FACTS_IN_A_FRAME, pack, repack, unpack


def said(numbers):
    return [Say(f"key {number}", number, f"text {number}") for number in numbers]


def test_appending_to_a_long_thread_leaves_its_middle_where_it_was():
    count = 3 * FACTS_IN_A_FRAME
    blobs = [pack(Thread("a", "claude", facts=said(range(count)))).facts]
    for more, title in ((1, None), (2, "A title that lengthens the first frame")):
        end = Thread("a", "claude", title=title, facts=said(range(count, count + more)))
        blobs.append(repack(blobs[-1], count, end))
        assert unpack(blobs[-1]) == Thread(
            "a", "claude", title=title, facts=said(range(count + more))
        )
    _, before, after = blobs
    middle = pack(Thread(facts=said(range(FACTS_IN_A_FRAME, 2 * FACTS_IN_A_FRAME)))).facts
    assert len(before) == len(after)
    assert before.index(middle) == after.index(middle)
