"""What the commands that look after a database say when they are done."""

from corpusdb.command.result import layout
from corpusdb.render.document import Document, summary
from corpusdb.services.admin.maintenance import Checked, Upgraded
from corpusdb.words import count


@layout(Checked)
def checked(found: Checked) -> Document:
    document = Document()
    document.keep("problems", found.problems)
    for problem in found.problems:
        document.say(f"{problem.table}: rows that {problem.problem}: {problem.rows:,}, such as {problem.example}.")
    if found.dropped:
        document.say(f"Dropped {count(found.dropped, 'derived row')}, to be computed again when needed.")
    remedies = {
        True: "`check --repair` drops the derived rows.",
        False: (
            "Rows of the corpus itself are never dropped: restore a backup, or export it and ingest it "
            "under a new name."
        ),
    }
    advice = " ".join(remedies[repairable] for repairable in dict.fromkeys(p.repairable for p in found.problems))
    return document.close(
        found,
        f"{found.database} is sound."
        if found.ok
        else f"{found.database} has {count(len(found.problems), 'problem')}. {advice}",
    )


@layout(Upgraded)
def upgraded(found: Upgraded) -> Document:
    sentence = f"{found.database} has format {found.after}" + (
        " now." if found.backup else ", which is current. Nothing was changed."
    )
    return summary(found, "database", "before", "after", "backup").close(found, sentence)
