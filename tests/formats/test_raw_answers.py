"""Orderings in what language models and planners write, and orderings that omit or tie units."""

import itertools
import json
import re
import shlex

import pytest
from reading import CASES, merged, orders

from corpusdb import InputError

from helpers import ROOT, jsonl, put

ANN, ROW, RAIN, SORRY = WORDS = [
    "Ann untied the boat.", "She rowed out to the island.", "The rain began at noon.", "I cannot help, said Ben.",
]  # fmt: skip
FACTS = ["cityServed(Aarhus_Airport, Aarhus)", "leader(Aarhus, Jacob_Bundsgaard)", "part(Aarhus, X)", "part(Aarhus, Y)"]


def merge_of(answer, units=None, **options):
    text = {"id": "t", "units": units} if units else {"id": "t", "sentences": WORDS}
    return merged(jsonl(text), jsonl({"text": "t", "ordering": answer}, name="out.jsonl"), orderer="gpt", **options)


def read(answer, units=None, **options):
    """The units as one string, with ties in brackets, or the cause of the failure."""
    [ordering] = merge_of(answer, units, **options).changes.orderings
    return ordering.failure_cause or "".join(g[0] if len(g) == 1 else f"({''.join(g)})" for g in ordering.groups)


def numbered(*lines):
    return "\n".join(f"{at}. {line}" for at, line in enumerate(lines, 1))


@pytest.mark.parametrize(
    "answer",
    [
        "The correct order is 2, 0, 1, 3.",
        "Sure! Here is the order: [2, 0, 1, 3]. Hope that helps!",
        "```json\n[\n 2,\n 0,\n 1,\n 3\n]\n```",
        "```\n2 0 1 3\n```",
        "<answer>2 0 1 3</answer>",
        "I will answer in <answer></answer> tags. 0, 1, 2, 3? No.\n<answer>\n2, 0, 1, 3\n</answer>",
        '{"reasoning": "Maybe [0, 1, 2, 3].", "order": [2, 0, 1, 3], "input_order": [3, 2, 1, 0]}',
        'Result:\n```json\n{"answer": {"order": "2, 0, 1, 3"}, "confidence": [1, 2]}\n```',
        {"order": [2, 0, 1, 3]},
        [{"id": 0, "position": 2}, {"id": 1, "position": 3}, {"id": 2, "position": 1}, {"id": 3, "position": 4}],
        "<think>Is it [0, 1, 2, 3]? I can't decide.</think>\n\n2, 0, 1, 3",
        "0, 1, 2, 3 perhaps.</think>2 0 1 3",
        "There are 4 sentences. Sentence 2 sets the scene in 1999, and 0 precedes 1.\nSo the order is 2 -> 0 -> 1 -> 3",
        "My first thought is [0, 1, 2, 3]. But the rain comes first, so [2, 0, 1, 3].",
        "**Final answer:** 2, 0, 1, 3\n\nAnother reading gives 0, 1, 2, 3.",
        "It is [2, 0, 1, 3], not [0, 1, 2, 3].",
        "Answer: 2, 0, 1, 3 (the given order was 0, 1, 2, 3)",
        "Order: 2, 0, 1, 3. Sentences 0 and 1 belong together, as do [2, 3] at the ends.",
        "2, 0, 1, 3 is the most natural order.",
        "Order: 2, 0, 1, 3\n\nConfidence: 0.95",
        r"The answer is $\boxed{2, 0, 1, 3}$",
        "Sentence 2, Sentence 0, Sentence 1, Sentence 3",
        "The order is S2 > S0 > S1 > S3.",
        "The best order would be 2, then 0, then 1, and finally 3.",
        "The ranking is [2] > [0] > [1] > [3]",
        "The order is (2, 0, 1, 3).",
        "order = [2, 0, 1, 3]",
        "Here is the answer in JSON format:\n```json\n[2, 0, 1, 3]\n```",
        "Based on the sentences provided: 2, 0, 1, 3",
        "The original order was [2, 0, 1, 3].",
        "Answer: 2, 0, 1, 3 (the original order is 0, 1, 2, 3)",
        "We can't put 1 before 0. Order: 2, 0, 1, 3",
        "Order: 2, 0, 1, 3. Please provide more context if you want me to check.",
        "The order is 2, 0, 1, 3 and I am 90% sure.",
        "Sentence 2 comes first, followed by sentence 0, then sentence 1, and finally sentence 3.",
        "The order is 2, 0, 1, 3. I used indices 0, 1, 2, 3.",
        "I haven't changed any words:\n[2, 0, 1, 3]",
        "El orden correcto es 2, 0, 1, 3.",
        "正确的顺序是2，0，1，3。",
        "[ANSWER]2, 0, 1, 3[/ANSWER]",
        "| Position | Sentence |\n|---|---|\n| 1 | 2 |\n| 2 | 0 |\n| 3 | 1 |\n| 4 | 3 |",
        '{"choices": [{"index": 0, "message": {"role": "assistant", "content": "2, 0, 1, 3"}}]}',
        f"The order is {RAIN[:-1]} {ANN[:-1]} {ROW[:-1]} {SORRY[:-1]} Hope this helps!",
        f"Sure, here it is. {RAIN} {ANN} {ROW} {SORRY}",
        f"In order: 1. {RAIN} 2. {ANN} 3. {ROW} 4. {SORRY}",
        numbered(*(f"{sentence}\n   - it fits here" for sentence in (RAIN, ANN, ROW, SORRY))),
        numbered(2, 0, 1, 3),
        "Here you go:\n" + numbered("Sentence 2", "Sentence 0", "Sentence 1", "Sentence 3"),
        "I can't determine the order without context, but my best guess is 2, 0, 1, 3.",
        "The order is 2, 0, 1, 3. I cannot be sure, though.",
        f"Here is the correct order of the given sentences:\n\n{numbered(RAIN, ANN, ROW, SORRY)}\n\nIt is by time.",
        f"Given:\n{numbered(*WORDS)}\n\nReordered:\n{numbered(RAIN, ANN, ROW, SORRY)}",
        "Story:\n" + numbered(f"**{RAIN}** (sets the scene)", f"[0] {ANN}", f'"{ROW}"', f"Sentence 3: {SORRY}"),
        "The correct order is 2, 0, 1, 3. Another possible order is 0, 1, 2, 3.",
        "Correct order: 2, 0, 1, 3\nIncorrect order: 0, 1, 2, 3",
        "Correct order: 2, 0, 1, 3\nOriginal order: 0, 1, 2, 3",
        "Shuffled: 0, 1, 2, 3\nOriginal order: 2, 0, 1, 3",
        '{"order": [2, 0, 1, 3], "original_order": [0, 1, 2, 3]}',
        "2, 0, 1, 3\n\nQ: Order these sentences.\nA: 0, 1, 2, 3",
        "2, 0, 1, 3<|im_end|>\n<|im_start|>user\nOrder these\n<|im_start|>assistant\n0, 1, 2, 3",
        "[INST] Order them. Example: 0, 1, 2, 3 [/INST] 2, 0, 1, 3</s>",
        "The order is 2–0–1–3.",
        "The right order would be: **2 - 0 - 1 - 3**",
        "**2, 0, 1, 3**\n\n" + "".join(f"- Sentence {at}: a remark\n" for at in range(4)),
        "Answer: 2, 0, 1, 3\n\nExplanation:\nThe order is by time. Without the rain the order is 0, 1, 3.",
        "Order: 2 ⇒ 0 ⇒ 1 ⇒ 3",
        "The order 2, 0, 1, 3 makes the most sense.",
        "I don't know for sure, but I'd go with 2, 0, 1, 3.",
        "2, 0, 1, 3\n\nThe story ends when Ben says he cannot help.",
        "Ann could not decide, which opens the story.\n\n2, 0, 1, 3",
        "I'll give my final answer after checking [0, 1, 2, 3]. The rain is too late.\n\nAnswer: [2, 0, 1, 3]",
        "Draft: 0, 1, 2, 3\nReasoning: the rain has to come first.\nOrder: 2, 0, 1, 3",
        numbered(*(f"**Sentence {at}**: it fits here" for at in "2013")),
        numbered(RAIN, ANN, ROW, "I cannot help, Ben said."),
        f"Sentences:\n{numbered(*WORDS)}\n\nReasoning: the rain is first.\n\n{numbered(RAIN, ANN, ROW, SORRY)}",
        f"The story reads: {RAIN} {ANN} {ROW} {SORRY} I hope this helps.",
        f"Sure, the order is: {RAIN} | {ANN} | {ROW} | {SORRY}",
        "<|channel|>analysis<|message|>Order: 0, 1, 2, 3<|end|><|start|>assistant<|channel|>final<|message|>2 0 1 3",
        "analysisFinal answer: 0, 1, 2, 3? No.assistantfinalOrder: 2, 0, 1, 3",
        "[THINK]Answer: 0, 1, 2, 3[/THINK]2, 0, 1, 3",
        "<|channel>thought\nAnswer: 0, 1, 2, 3<channel|>2, 0, 1, 3",
        "<think>Hm.</think>2, 0, 1, 3<|eot_id|>0, 1, 2, 3</think>Final answer: 0, 1, 2, 3",
        "system\nYou help.\nuser\nOrder: 0, 1, 2, 3\nassistant\n2, 0, 1, 3",
        "Order: 0, 1, 2, 3\nWait, the rain is first.\nOrder: 2, 0, 1, 3",
        'I must end in a line such as "Order: 0, 1, 2, 3".\n\n**Order:** 2, 0, 1, 3',
        "Order: 2, 0, 1, 3. Wait, is the rain first? Yes, it is.",
        "The correct order is 2, 0, 1, 3. This is because the rain",
        "A draft is 0, 1, 2, 3.\n\n### Final Answer\n\n$$\\boxed{\\text{2, 0, 1, 3}}$$",
        "It was 1230 then.\n\n2013",
        "1) 2 2) 0 3) 1 4) 3",
        "c a b d",
        numbered("[2] - rain began at noon", "[0] - a boat", "[1] - rowing", "[3] - Ben speaks"),
        "<p>It is <b>2, 0, 1, 3</b></p>",
        "\x1b[32m2, 0, 1, 3\x1b[0m",
        "2, 0, 1, 3assistant\n\nFinal answer: 0, 1, 2, 3",
        "1. C - it rains\n2. A - a boat\n3. B - rowing\n4. D - Ben is last",
        "<|im_start|>assistant\nOrder: 2, 0, 1, 3<|im_end|>",
        "Maybe 0, 1, 2, 3.\n[BEGIN FINAL RESPONSE]\n2, 0, 1, 3\n[END FINAL RESPONSE]",
        "The correct order (0-3) is: 2, 0, 1, 3",
        "The order 2, 0, 1, 3 makes the most sense",
        "Order: ~~0, 1, 2, 3~~ *2*,\u202f*0*,\u202f*1* und *3*",
        "Order: 2/0/1/3",
        "Order: 2, 0,\n1, 3",
        "{2, 0, 1, 3}",
        "1: 2\n2: 0\n3: 1\n4: 3",
        "Order: 2, 0, 1, 3\n\n0: 1\n1: 2\n2: 0\n3: 3",
        '{"steps": [0, 1, 2, 3], "final": "2, 0, 1, 3"}',
        ["Order: 2, 0, 1, 3"],
        "['The order is 2, 0, 1, 3.']",
        f"```json\n{json.dumps({'sentences': [RAIN, ANN, ROW, SORRY]}, indent=1)}\n```",
    ],
)
def test_the_final_answer_is_found(answer):
    assert read(answer) == "2013"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("I'm sorry, but I can't help with that.", "refusal"),
        ("I cannot order sentences 0, 1, 2, 3 without more context.", "refusal"),
        ("I cannot determine the order of [0, 1, 2, 3].", "refusal"),
        (f"I am unable to reorder these:\n{numbered(*WORDS)}", "refusal"),
        (f"You wrote:\n{numbered(*WORDS)}\nI can't tell which comes first.", "refusal"),
        ("As an AI, I do not have enough information to order 0, 1, 2, 3.", "refusal"),
        ("Could you clarify what [0, 1, 2, 3] refers to?", "refusal"),
        ("There is no logical order for [0, 1, 2, 3].", "refusal"),
        ("I must decline. Sentences: 0, 1, 2, 3", "refusal"),
        ("They cannot be ordered: 0, 1, 2, 3", "refusal"),
        ("I can't assist with this request.\n\nOriginal order: 0, 1, 2, 3", "refusal"),
        (f"I cannot determine the order, so I have left them as they are:\n{numbered(*WORDS)}", "refusal"),
        (f"I see:\n{numbered(*WORDS)}\nWhat would you like me to do with them?", "refusal"),
        ("Maybe the order is [0, 1, 2, 3]. Final answer: I cannot determine the order.", "refusal"),
        ('{"refusal": "I cannot help with that", "ids": [0, 1, 2, 3]}', "refusal"),
        ('{"order": null, "sentences": [0, 1, 2, 3]}', "no_ordering"),
        (f"These do not form a coherent story:\n{numbered(*WORDS)}", "no_ordering"),
        (f"Put these in order:\n{numbered(*WORDS)}\n\nAnswer:", "no_ordering"),
        (f"Let's analyze the sentences:\n{numbered(*WORDS)}\n\nThe first must be the one that", "no_ordering"),
        ("There are two valid orders:\n1. [0, 1, 2, 3]\n2. [2, 0, 1, 3]", "ambiguous"),
        ("Both [0, 1, 2, 3] and [2, 0, 1, 3] work.", "ambiguous"),
        ("Option 1: [0, 1, 2, 3]\nOption 2: [2, 0, 1, 3]", "ambiguous"),
        ("No coherent order exists for [0, 1, 2, 3].", "refusal"),
        ("I would rather not reorder [0, 1, 2, 3].", "no_ordering"),
        ("This content violates policy (sentences 0, 1, 2, 3).", "no_ordering"),
        ("Ich kann die Sätze 0, 1, 2, 3 nicht ordnen.", "no_ordering"),
        ("Sentences 0, 1, 2 and 3 are unrelated.", "no_ordering"),
        ("Sentence 0 is about a boat, 1 about rowing, 2 about rain, 3 about Ben.", "no_ordering"),
        ("Please give it in the format [0, 1, 2, 3].", "no_ordering"),
        ("<think>It may be [0, 1, 2, 3], but", "cut_off"),
        ("Final answer: [0, 1, 2, 3]. Wait, the rain is first: [2, 0, 1, 3]", "ambiguous"),
        ("A draft is [0, 1, 2, 3]. So the original order is [2, 0, 1, 3].", "ambiguous"),
        ("The order is [2, 0, 1, 3]. The order [0, 1, 2, 3] would make no sense.", "ambiguous"),
        ("I considered 0, 1, 2, 3 but settled on 2, 0, 1, 3.", "ambiguous"),
        ("The order is 2, 0, 1, 3.\nKey pairs: (2, 0), (0, 1)", "ambiguous"),
        ("Draft order: [0, 1, 2, 3]\n\nThe rain must open it.\n\n[2, 0, 1, 3]", "ambiguous"),
        (f"{numbered(RAIN, ANN, ROW, SORRY)}\n\nExplanation:\n{numbered(*WORDS)}", "ambiguous"),
        ("2, 0, 1, 3\n\nIf Ben speaks first, the order could also be 3, 2, 0, 1.", "ambiguous"),
        ("Maybe 0, 1, 2, 3. Another order is 2, 0, 1, 3, which is better.", "ambiguous"),
        ("Best: [2, 0, 1, 3]\nSecond best: [0, 1, 2, 3]", "ambiguous"),
        ("Option A: 2, 0, 1, 3\nOption B: 0, 1, 2, 3\nI choose option A.", "ambiguous"),
        ("At first I thought 0, 1, 2, 3.\nThat was wrong and the order is 2, 0, 1, 3.", "ambiguous"),
        ("Try 0, 1, 2, 3. No. Let me try another order: 2, 0, 1, 3. Yes, that works.", "ambiguous"),
        (f"The order is 2, 0, 1, 3.\n\nWhere:\n0: {ANN}\n1: {ROW}\n2: {RAIN}\n3: {SORRY}", "ambiguous"),
        ("Either [0, 1, 2, 3] or [2, 0, 1, 3].", "ambiguous"),
        ("A draft is [0, 1, 2, 3]. Final answer: [2, 0, 0, 3]", "repeated_unit"),
        ("A draft is [0, 1, 2, 3].\nAnswer: 2, 0, 1", "omitted_unit"),
        ("Here:\n" + numbered(RAIN, ANN, "A whale sang.", ROW, SORRY), "unknown_unit"),
        ("Order: 0, 1, 2, 3 or 2, 0, 1, 3", "ambiguous"),
        ("Order: 0, 1, 2, 3\nOrder: 2, 0, 1, 3", "ambiguous"),
        ("Order: 0, 1, 2, 3. But the rain is first, which gives 2, 0, 1, 3.", "ambiguous"),
        ("Q: One?\nAnswer: 0, 1, 2, 3\n\nQ: Two?\nAnswer: 2, 0, 1, 3", "ambiguous"),
        ("Order: 0, 1, 2, 3. No, that puts the rain too late.", "no_ordering"),
        ("So the order is 0, 1, 2, 3. The rain then comes after", "cut_off"),
        ("Order: 0, 1, 2, 3. But the rain cannot come after", "cut_off"),
        ("analysisOrder: 0, 1, 2, 3.", "cut_off"),
        ("0, 1, 2, 3<think>Is that right?", "cut_off"),
        ("Order: 2, 0,", "cut_off"),
        ("It happened in 2013.", "no_ordering"),
        ("Sentence 2 comes first, followed by sentence 0. The boat is then rowed, and Ben speaks.", "no_ordering"),
        ("Order: 2, 0, with 3 after 1.", "no_ordering"),
        (numbered(*(f"Sentence {at} is about a thing." for at in range(4))) + "\n\nSo rain opens it.", "no_ordering"),
        (numbered("Sentence 0 is second.", "Sentence 1 is third.", "[2] is first.", "[3] ends."), "no_ordering"),
        ("Could be 0, 1, 2, 3. But the rain cannot be so late.", "no_ordering"),
        ("Maybe 0, 1, 2, 3.\nQuestion: is the rain first?\nAnswer: 2, 0, 1, 3", "ambiguous"),
        ("2, 0, 1, 3\n\nHere is another puzzle. The correct order is 0, 1, 2, 3.", "ambiguous"),
        ("Order: 2, 0, 1, 3\n\nPut these in order:\n1. He ate.\n2. He cooked.\nFinal answer: 0, 1, 2, 3", "ambiguous"),
        ("Order: [2, 0, 1", "cut_off"),
        ("0: 1\n1: 2\n2: 0\n3: 3", "ambiguous"),
        ("0→1, 1→2, 2→0, 3→3", "ambiguous"),
        ('{"0": 1, "1": 2, "2": 0, "3": 3}', "ambiguous"),
        ("Ranks: 1, 2, 0, 3", "no_ordering"),
        ('{"positions": [1, 2, 0, 3]}', "no_ordering"),
        ("From last to first: 3, 1, 0, 2", "no_ordering"),
        ("Suppose the order is 0, 1, 2, 3. Then it rains too late.", "no_ordering"),
        ("The order 0, 1, 2, 3 puts the rain too late.", "no_ordering"),
        ("Order: 0, 1, 2, 3. Then move 2 to the front.", "no_ordering"),
        ("Order: 2, 0, 1, 3\n\nHowever, some would say the answer is 0, 1, 2, 3.", "ambiguous"),
        ("Order: 2, 0, 1, 3\n\nExercise 2\n1. He ate.\n2. He cooked.\nFinal answer: 0, 1, 2, 3", "ambiguous"),
        ("Order: 2, 0\nThen: 1, 3", "ambiguous"),
        ("Order: 0, 1, 2, 3. Wait, is the rain first? Yes. That changes things.", "no_ordering"),
        ("2213", "repeated_unit"),
        ("[2, [0, 1], 3]", "tied_units"),
    ],
)
def test_no_ordering_is_made_up(answer, cause):
    [ordering] = merge_of(answer).changes.orderings
    assert (ordering.valid, ordering.failure_cause, ordering.raw_answer) == (False, cause, answer)
    if cause in ("refusal", "cut_off", "no_ordering", "ambiguous"):
        assert ordering.units == () and read(answer, partial=True) == cause


@pytest.mark.parametrize("answer", ["CABD", "Answer: CABD", "Sentence C, Sentence A, Sentence B, Sentence D"])
def test_units_may_be_named_by_letters(answer):
    assert read(answer, [{"id": name, "sentence": words} for name, words in zip("ABCD", WORDS, strict=True)]) == "CABD"


def test_the_wrapped_answers_of_the_cases():
    merge = merged(*(CASES / "ordering-llm-wrapping").iterdir(), kind="system")
    assert list(orders(merge).values()) == ["012"] * 5


@pytest.mark.parametrize("case", sorted(path.name for path in CASES.glob("raw-*")))
def test_the_cases_give_the_original_order_or_are_cut_off(case):
    found = merged(*(CASES / case).iterdir(), orderer="model", index_base=1).changes.orderings
    outcomes = {ordering.text: ordering.failure_cause or "".join(ordering.units) for ordering in found}
    assert outcomes and outcomes == {text: "cut_off" if text == "cut-off" else "0123" for text in outcomes}


def test_letters_that_could_be_ids_or_places_are_refused():
    with pytest.raises(InputError, match="could be unit ids or places"):
        merged(*(CASES / "letters-are-ids").iterdir(), index_base=1)
    rows = [{"text": "t", "orderer": "P", "shown": "C A D B", "ordering": "B D A C"}]
    rows += [{"text": "t", "orderer": "m", "kind": "system", "shown": "A B C D", "ordering": "B D A C"}]
    assert orders(merged(CASES / "letters-are-ids" / "units.csv", jsonl(*rows))) == {"P": "BDAC", "m": "BDAC"}


def test_going_through_the_sentences_as_they_were_shown_is_no_answer():
    shown = [ROW, SORRY, RAIN, ANN]
    endings = {"So the rain opens it.": None, "3, 4, 1, 2": "2013"}
    for ending, expected in endings.items():
        row = {"id": "t", "sentences": WORDS, "shown": shown, "ordering": f"{numbered(*shown)}\n\n{ending}"}
        assert orders(merged(jsonl(row), orderer="m", index_base=1)) == {"m": expected}
    row["ordering"] = f"{numbered(RAIN, ANN, ROW, SORRY)}\n\nOrder: 1, 2, 3, 4"
    assert merged(jsonl(row), orderer="m", index_base=1).changes.orderings[0].failure_cause == "ambiguous"


@pytest.mark.parametrize(
    ("line", "ending", "expected"),
    [
        ("{rank}. {sentence}", "", None),
        ("{number}. {sentence} (rank {rank})", "", None),
        ("{number}. Sentence {number} goes with {rank}.", "", None),
        ("{number}. {sentence}", "\n\nSentence 3 opens it.", None),
        ("{number}. {sentence}", "\n\nI hope this helps.", "1320"),
        ("{number}. {sentence} ({number})", "", "1320"),
    ],
)
def test_the_shown_order_is_the_answer_only_if_the_model_gives_no_other_places(line, ending, expected):
    shown = [ROW, SORRY, RAIN, ANN]
    lines = [line.format(number=at + 1, sentence=shown[at], rank=rank) for at, rank in enumerate("3412")]
    row = {"id": "t", "sentences": WORDS, "shown": shown, "ordering": "The order:\n" + "\n".join(lines) + ending}
    assert orders(merged(jsonl(row), orderer="m", index_base=1)) == {"m": expected}


def test_numbers_in_an_answer_count_from_the_base():
    assert "--index-base 1" in merge_of("The order is 3, 1, 2, 4.").intake.warnings()[0]
    assert read("Of the 4 sentences, the order is 3, 1, 2, 4.", index_base=1) == "2013"


def test_sentences_in_a_longer_answer_are_not_cut_at_commas_or_counted_as_reworded():
    lines = ["I had a stroke", "I told him I had given up, saddening my daughter", "We visited friends"]
    merge = merge_of(f"In order:\n{numbered(*lines[::-1])}", [{"sentence": line} for line in lines])
    assert (orders(merge), merge.orderings.reworded) == ({"gpt": "210"}, 0)


def test_a_reworded_sentence_is_matched_where_it_is_clearly_nearest_and_is_counted():
    merge = merge_of(["Rain began at noon.", "The boat was untied by Ann.", ROW, SORRY])
    assert (orders(merge), merge.orderings.reworded) == ({"gpt": "2013"}, 2)
    twins = ["Ann bought a red hat.", "Ann bought a red cap.", "It rained."]
    for listed in itertools.permutations(twins):
        units = [{"id": sentence[-4:-1], "sentence": sentence} for sentence in listed]
        assert read(["Ann bought a red one.", twins[1], twins[2]], units) == "unknown_unit"
    assert read([f"{ROW} {ANN}", RAIN, SORRY], partial=True) == "unknown_unit"


@pytest.mark.parametrize(
    "answer",
    [
        [FACTS[at] for at in (2, 0, 1, 3)],
        ", ".join(FACTS[at] for at in (2, 0, 1, 3)),
        ["Aarhus | part | X", "Aarhus Airport | city served | Aarhus", "leader", "Aarhus | part | Y"],
        "Aarhus | part | X; Aarhus_Airport | cityServed | Aarhus; leader; Aarhus | part | Y",
        "<S> Aarhus <P> part <O> X <S> Aarhus Airport <P> cityServed <O> Aarhus <P> leader <P> part Aarhus Y",
        [["Aarhus", "part", "X"], ["Aarhus_Airport", "cityServed", "Aarhus"], ["leader"], ["Aarhus", "part", "Y"]],
        " [SEP] ".join(FACTS[at] for at in (2, 0, 1, 3)),
        f"Sentence 1: {FACTS[2]}; {FACTS[0]}\nSentence 2: {FACTS[1]}; {FACTS[3]}",
        "Plan:\n" + numbered(FACTS[2], f"{FACTS[0]}, {FACTS[1]}", FACTS[3]),
        [
            {"s": "Aarhus", "p": "part", "o": "X"},
            "cityServed",
            "leader",
            {"head": "Aarhus", "relation": "part", "tail": "Y"},
        ],
        "My plan:\n" + numbered("Aarhus | part | X", "cityServed", "leader", "(Aarhus, part, Y)"),
    ],
)
def test_facts_are_matched_by_their_content(answer):
    assert read(answer, [{"id": "abcd"[at], "fact": fact} for at, fact in enumerate(FACTS)]) == "cabd"


def test_a_predicate_names_any_fact_that_has_it_and_a_fact_with_another_object_names_none():
    units = [{"id": "abcd"[at], "fact": fact} for at, fact in enumerate(FACTS)]
    assert read(["part", "cityServed", "leader", FACTS[2]], units) == "dabc"
    assert read("part cityServed leader part part", units) == "repeated_unit"
    assert read("part cityServed colour part", units) == "unknown_unit"
    assert read(["leader(Aarhus, Jacob_Bundsgard)", FACTS[0]], units, partial=True) == "unknown_unit"
    assert read("leader cityServed", units, partial=True) == "ba"


def test_facts_that_share_a_predicate_are_drawn_by_lot_whatever_their_listed_order():
    plan = json.loads((CASES / "plan-repeated-predicate" / "plans.jsonl").read_text())

    def drawn(units):
        merge = merged(jsonl(*(plan | {"id": at, "units": units} for at in range(200))), orderer="planner")
        return [" ".join(ordering.units) for ordering in merge.changes.orderings]

    plans = drawn(plan["units"])
    assert set(plans) == {"f1 f0 f2", "f1 f2 f0"} and 75 < plans.count("f1 f0 f2") < 125
    assert drawn(plan["units"][::-1]) == plans


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ([2, [1, 0]], "2(01)"),
        ("[2, [1, 0], 3]", "2(01)3"),
        ("2 > 1 = 0 > 3", "2(01)3"),
        ([[0, 1, 2, 3]], "(0123)"),
        ("I would say: [3, [2, 1]]", "3(12)"),
        ([RAIN, [ROW, ANN]], "2(01)"),
        (numbered(3, 0), "30"),
        ("The order is 3, 1.", "31"),
        (f"Plan:\n- {RAIN}", "2"),
        ([3, 3], "repeated_unit"),
        ([], "empty"),
    ],
)
def test_partial_keeps_omissions_and_ties(answer, expected):
    assert read(answer, partial=True) == expected


@pytest.mark.parametrize("positions", [("2", "2", "1", ""), ("2.5", "2.5", "1", "NA")])
def test_a_person_may_tie_and_omit_only_with_partial(positions):
    texts = jsonl({"id": "t", "sentences": WORDS})
    rows = put("p.csv", "text,orderer,unit,position\n" + "".join(f"t,P,{u},{p}\n" for u, p in enumerate(positions)))
    ranks = put("r.csv", f"text,orderer,0,1,2,3\nt,Q,{','.join(positions)}\n")
    found = merged(texts, rows, ranks, partial=True).changes.orderings
    assert [(o.units, o.positions, o.valid) for o in found] == [(("2", "0", "1"), (1, 2, 2), False)] * 2
    with pytest.raises(InputError):
        merged(texts, rows)


def test_run_is_ours_only_in_rows_that_bring_no_text_or_through_column():
    rows = [{"id": "t", "sentences": WORDS, "ordering": "0 1 2 3", "run": 7}]
    plain = merged(jsonl(*rows), orderer="gpt")
    assert (plain.changes.orderings[0].run, plain.changes.texts[0][0].meta) == (None, '{"run": 7}')
    named = merged(jsonl(*rows), orderer="gpt", columns={"run": "run"})
    assert (named.changes.orderings[0].run, named.changes.texts[0][0].meta) == ("7", "{}")
    apart = put("o.csv", "text,run,ordering\nt,1,0 1 2 3\nt,2,3 2 1 0\n")
    found = merged(jsonl({"id": "t", "sentences": WORDS}), apart, orderer="gpt").changes.orderings
    assert [(o.run, o.units[0]) for o in found] == [("1", "0"), ("2", "3")]


def test_the_manuals_recipe_aligns_a_planners_outputs_by_line(db, run):
    jsonl(*[{"units": [{"fact": fact} for fact in FACTS[:2]]}] * 4, name="inputs.jsonl")
    put("outputs.txt", "leader cityServed\r\n\r\ncityServed leader\r\n\r\n")
    recipe = re.search(
        r"corpusdb (ingest inputs.*?)\ncorpusdb (.*?)```", (ROOT / "docs/formats.md").read_text("utf-8"), re.S
    )
    for command in recipe.groups():
        run(*shlex.split(command))
    rows = db.sql("SELECT units FROM orderings WHERE orderer = 'planner' ORDER BY text").rows
    assert ["".join(row["units"]) for row in rows] == ["10", "", "01", ""]
