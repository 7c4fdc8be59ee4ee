"""The database's format.

Entry n of MIGRATIONS turns version n into n + 1, and never changes once released.
"""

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
)
FORMAT_VERSION = len(MIGRATIONS)
