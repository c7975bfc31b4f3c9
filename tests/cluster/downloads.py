"""Answers in the forms in which students write them, and downloads as course sites pack them."""

import html
import io
import zipfile


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def each(template, commands):
    return "".join(template.format(line, n=n) for n, line in enumerate(commands, 1))


def word_document(commands):
    # Word splits a paragraph into runs wherever its spelling checker has something to say.
    run = '<w:r><w:t xml:space="preserve">{}</w:t></w:r>'
    body = each(f"<w:p>{run.format('ct')}{run.format('l {}')}</w:p>", map(html.escape, commands))
    body = body.replace("-", "</w:t><w:noBreakHyphen/><w:t xml:space='preserve'>")
    return zipped(
        {"word/document.xml": f'<w:document xmlns:w="w"><w:body>{body}</w:body></w:document>'}
    )


def forms(commands):
    """Each is the files of one student, who gives these commands."""
    session = each("ann@laptop ~ % ctl {}\nDone.\n", [*commands, "course check"])
    paragraphs = each("<t:p>ctl<t:s/>{}</t:p>", commands)
    return [
        {"answer.lab": each("{}\n", commands), "notes.txt": "I tried other ways first.\n"},
        {
            "hw1 (final).txt": ("Name: José\r\n" + each("{n}. ctl {}\r\n", commands)).encode(
                "cp1252"
            )
        },
        {"session.log": session.encode("utf-16"), "screen.png": b"\x89PNG\r\n\x1a\n"},
        {"README.md": "# Homework\nIt works.\n```sh\n" + each("ctl {}\n", commands) + "```\n"},
        {"solution.sh": "#!/bin/bash\nset -e\n" + each("ctl {}\n", [*commands, "down"])},
        {"text.html": "<h1>Homework</h1><p>" + each("ctl&nbsp;{}<br>", commands)},
        {"report.docx": word_document(commands)},
        {"report.odt": zipped({"content.xml": f'<t:text xmlns:t="t">{paragraphs}</t:text>'})},
        {"hw.zip": zipped({"hw/answer": each("{}\n", commands), "__MACOSX/hw/._answer": "\0\5"})},
        {"a.txt": each("{}\n", commands), "a.md": each("- `ctl {}`\n", commands)},
    ]


def moodle(students):
    """`students` has each one's files. Student N is participant 1000 + N."""
    return {
        f"Zoë O'Neil {number}_{1000 + number}_assignsubmission_file/{name}": content
        for number, files in enumerate(students)
        for name, content in files.items()
    }


def canvas(students):
    """Student N is user 1000 + N, and every other one is late."""
    return {
        f"oneilzoë_{'LATE_' * (number % 2)}{1000 + number}_{7000 + 10 * number + n}_{name}": content
        for number, files in enumerate(students)
        for n, (name, content) in enumerate(files.items())
    }
