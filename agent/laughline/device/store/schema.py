"""The database's format.

Entry n of MIGRATIONS turns version n into n + 1, and never changes once released.
Key columns come first: otherwise the integrity check of SQLite 3.40 takes a sound table for damaged.
"""

from pathlib import Path
from sqlite3 import Connection

from laughline.data.scores import ModelEvidence
from laughline.data.snapshot import from_format_1, from_format_2
from laughline.data.visits import TaskResult
from laughline.device.store.combination import add_combined_scores
from laughline.device.store.machine import machine_code
from laughline.device.store.tables import put, select

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        """CREATE TABLE device (
            id TEXT NOT NULL, first_heard REAL, last_heard REAL
        )""",
        "INSERT INTO device (id) VALUES (lower(hex(randomblob(8))))",
        """CREATE TABLE hours (
            hour INTEGER, reason TEXT, microphone TEXT, detector TEXT,
            seconds REAL NOT NULL, laughs INTEGER NOT NULL, overruns INTEGER NOT NULL,
            clock_trusted INTEGER NOT NULL,
            PRIMARY KEY (hour, reason, microphone, detector)
        ) WITHOUT ROWID""",
        """CREATE TABLE days (
            day TEXT, source TEXT, microphone TEXT, detector TEXT, model TEXT, measure TEXT,
            n INTEGER NOT NULL, mean REAL NOT NULL, squares REAL NOT NULL, histogram TEXT NOT NULL,
            PRIMARY KEY (day, source, microphone, detector, model, measure)
        ) WITHOUT ROWID""",
        """CREATE TABLE abstentions (
            day TEXT, source TEXT, microphone TEXT, detector TEXT, model TEXT, reason TEXT,
            n INTEGER NOT NULL,
            PRIMARY KEY (day, source, microphone, detector, model, reason)
        ) WITHOUT ROWID""",
        """CREATE TABLE replays (
            day TEXT, detector TEXT,
            files INTEGER NOT NULL, seconds REAL NOT NULL, laughs INTEGER NOT NULL,
            PRIMARY KEY (day, detector)
        ) WITHOUT ROWID""",
        """CREATE TABLE models (
            id TEXT PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, labels TEXT NOT NULL,
            threshold REAL NOT NULL, evaluation TEXT NOT NULL, warnings TEXT NOT NULL
        )""",
        """CREATE TABLE people (
            pseudonym TEXT PRIMARY KEY, name TEXT NOT NULL,
            consented INTEGER NOT NULL, study_consented INTEGER
        )""",
        """CREATE TABLE checks (
            id TEXT PRIMARY KEY, pseudonym TEXT REFERENCES people ON DELETE CASCADE,
            at INTEGER NOT NULL, clock_trusted INTEGER NOT NULL, kind TEXT NOT NULL, microphone TEXT NOT NULL,
            medication TEXT, n INTEGER NOT NULL, measures TEXT NOT NULL,
            model TEXT, score REAL, score_n INTEGER NOT NULL, score_sd REAL, abstained TEXT
        )""",
        "CREATE INDEX checks_by_person ON checks (pseudonym)",
        """CREATE TABLE study_laughs (
            check_id TEXT NOT NULL REFERENCES checks ON DELETE CASCADE,
            measures TEXT NOT NULL, features TEXT NOT NULL
        )""",
        "CREATE INDEX study_laughs_by_check ON study_laughs (check_id)",
        """CREATE TABLE withdrawals (
            pseudonym TEXT, scope TEXT, at INTEGER NOT NULL, PRIMARY KEY (pseudonym, scope)
        )""",
    ),
    (
        """CREATE TABLE events (
            hour INTEGER, kind TEXT, subject TEXT, microphone TEXT, detector TEXT,
            n INTEGER NOT NULL, seconds REAL NOT NULL,
            PRIMARY KEY (hour, kind, subject, microphone, detector)
        ) WITHOUT ROWID""",
        "ALTER TABLE days RENAME TO days_1",
        """CREATE TABLE days (
            day TEXT, source TEXT, microphone TEXT, detector TEXT, model TEXT,
            kind TEXT DEFAULT 'laugh', subject TEXT DEFAULT '', measure TEXT,
            n INTEGER NOT NULL, mean REAL NOT NULL, squares REAL NOT NULL, histogram TEXT NOT NULL,
            PRIMARY KEY (day, source, microphone, detector, model, kind, subject, measure)
        ) WITHOUT ROWID""",
        """INSERT INTO days SELECT day, source, microphone, detector, model, 'laugh', '', measure,
            n, mean, squares, histogram FROM days_1""",
        "DROP TABLE days_1",
        "ALTER TABLE abstentions RENAME TO abstentions_1",
        """CREATE TABLE abstentions (
            day TEXT, source TEXT, microphone TEXT, detector TEXT, model TEXT,
            kind TEXT DEFAULT 'laugh', subject TEXT DEFAULT '', reason TEXT, n INTEGER NOT NULL,
            PRIMARY KEY (day, source, microphone, detector, model, kind, subject, reason)
        ) WITHOUT ROWID""",
        """INSERT INTO abstentions SELECT day, source, microphone, detector, model, 'laugh', '', reason, n
            FROM abstentions_1""",
        "DROP TABLE abstentions_1",
        "ALTER TABLE checks ADD COLUMN visit TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE checks ADD COLUMN language TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE checks ADD COLUMN code TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE models ADD COLUMN standing TEXT NOT NULL DEFAULT 'site'",
        "ALTER TABLE models ADD COLUMN cutoff_scope TEXT NOT NULL DEFAULT 'null'",
        "ALTER TABLE people ADD COLUMN study_covers_voice INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE device ADD COLUMN undated_until REAL",
        """CREATE TABLE voices (
            pseudonym TEXT PRIMARY KEY REFERENCES people ON DELETE CASCADE,
            consented INTEGER NOT NULL, speech_consented INTEGER, refreshed INTEGER NOT NULL,
            model TEXT NOT NULL, mismatched INTEGER NOT NULL, speech TEXT NOT NULL, laugh TEXT NOT NULL
        )""",
    ),
    (
        "ALTER TABLE device ADD COLUMN machine TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE device ADD COLUMN adopted_at INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE withdrawals ADD COLUMN is_namesake INTEGER NOT NULL DEFAULT 0",
        "CREATE TABLE replayed_files (sha256 TEXT PRIMARY KEY, day TEXT NOT NULL)",
        "ALTER TABLE checks ADD COLUMN text TEXT NOT NULL DEFAULT ''",
        "CREATE TABLE discards (visit TEXT PRIMARY KEY, measures TEXT NOT NULL)",
        """CREATE TABLE consents (
            pseudonym TEXT, purpose TEXT, at INTEGER, wording INTEGER NOT NULL, ended_at INTEGER,
            PRIMARY KEY (pseudonym, purpose, at)
        )""",
        # A profile that was made with its voice print, and did no check, agreed to the print alone.
        """INSERT INTO consents SELECT pseudonym, 'checks', consented, 0, NULL FROM people
            WHERE (pseudonym, consented) NOT IN (SELECT pseudonym, consented FROM voices)
            OR pseudonym IN (SELECT pseudonym FROM checks)""",
        """INSERT INTO consents SELECT pseudonym, 'study', study_consented, 1 + study_covers_voice, NULL
            FROM people WHERE study_consented IS NOT NULL""",
        "INSERT INTO consents SELECT pseudonym, 'voice_print', consented, 1, NULL FROM voices",
        """INSERT INTO consents SELECT pseudonym, 'everyday_speech', speech_consented, 1, NULL
            FROM voices WHERE speech_consented IS NOT NULL""",
        "ALTER TABLE people DROP COLUMN consented",
        "ALTER TABLE people DROP COLUMN study_consented",
        "ALTER TABLE people DROP COLUMN study_covers_voice",
        "ALTER TABLE voices ADD COLUMN everyday_speech INTEGER NOT NULL DEFAULT 0",
        "UPDATE voices SET everyday_speech = speech_consented IS NOT NULL",
        "ALTER TABLE voices DROP COLUMN consented",
        "ALTER TABLE voices DROP COLUMN speech_consented",
        "ALTER TABLE voices ADD COLUMN made_by TEXT NOT NULL DEFAULT ''",
        """CREATE TABLE study_events (
            check_id TEXT REFERENCES checks ON DELETE CASCADE, number INTEGER,
            pseudonym TEXT NOT NULL, at INTEGER NOT NULL, rejoined INTEGER NOT NULL,
            measures TEXT NOT NULL, features TEXT NOT NULL,
            PRIMARY KEY (check_id, number)
        )""",
        """INSERT INTO study_events
            SELECT check_id, row_number() OVER (PARTITION BY check_id ORDER BY study_laughs.rowid) - 1,
                checks.pseudonym, checks.at, coalesce(withdrawals.at + 1, 0), study_laughs.measures, features
            FROM study_laughs JOIN checks ON checks.id = check_id
            LEFT JOIN withdrawals ON withdrawals.pseudonym = checks.pseudonym AND scope = 'study'
            WHERE checks.pseudonym IS NOT NULL""",
        "DROP TABLE study_laughs",
    ),
)
FORMAT_VERSION = len(MIGRATIONS)


def migrate(connection: Connection, version: int, state_dir: Path) -> None:
    for migration in MIGRATIONS[version:]:
        for statement in migration:
            connection.execute(statement)
    if version == 1:
        for row in (*select(connection, ModelEvidence), *select(connection, TaskResult)):
            put(connection, from_format_1(row))
        add_combined_scores(connection, state_dir)  # format 1 worked them out at each reading
    if version == 2:
        for row in (*select(connection, ModelEvidence), *select(connection, TaskResult)):
            if (named := from_format_2(row)) != row:
                put(connection, named)
    if version < 3:
        connection.execute("UPDATE device SET machine = ?", (machine_code(state_dir),))
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
