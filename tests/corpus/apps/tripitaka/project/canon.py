"""Writes a database with made-up lines under the three ids that the tool's description names."""

import sqlite3

from db.sqlite_schema import create_sqlite_tables, rebuild_fts

LINES = [
    ("Uyyānasutta", "The Garden"),
    ("Uyyāne rukkho atthi.", "There is a tree in the garden."),
    ("Rukkhe phalāni santi.", "There is fruit on the tree."),
]

canon = sqlite3.connect("canon.db")
create_sqlite_tables(canon)
canon.execute("INSERT INTO pitaka VALUES (1, 'sutta', 'Suttapiṭaka', '', 'Discourses', 1)")
for row, (code, sutta) in enumerate([("dn", "dn22"), ("mn", "mn10"), ("sn", "sn56.11")], 1):
    canon.execute("INSERT INTO nikaya VALUES (?, 1, ?, ?, '', ?, ?)", (row, code, code, code, row))
    canon.execute("INSERT INTO book (id, nikaya_id, code) VALUES (?, ?, ?)", (row, row, code))
    canon.execute("INSERT INTO section VALUES (?, ?, ?, ?, '', ?, 1)", (row, row, sutta, *LINES[0]))
    canon.executemany(
        "INSERT INTO segment (section_id, segment_id, text_pali, text_english) VALUES (?, ?, ?, ?)",
        [(row, f"{sutta}:{number}.1", *line) for number, line in enumerate(LINES)],
    )
canon.execute(
    "INSERT INTO dictionary (word, language, text, source) VALUES ('rukkho', 'en', 'a tree', 'pts')"
)
rebuild_fts(canon)
