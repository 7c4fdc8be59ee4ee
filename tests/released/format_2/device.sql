BEGIN TRANSACTION;
CREATE TABLE abstentions (
            day TEXT, source TEXT, microphone TEXT, detector TEXT, model TEXT,
            kind TEXT DEFAULT 'laugh', subject TEXT DEFAULT '', reason TEXT, n INTEGER NOT NULL,
            PRIMARY KEY (day, source, microphone, detector, model, kind, subject, reason)
        ) WITHOUT ROWID;
CREATE TABLE checks (
            id TEXT PRIMARY KEY, pseudonym TEXT REFERENCES people ON DELETE CASCADE,
            at INTEGER NOT NULL, clock_trusted INTEGER NOT NULL, kind TEXT NOT NULL, microphone TEXT NOT NULL,
            medication TEXT, n INTEGER NOT NULL, measures TEXT NOT NULL,
            model TEXT, score REAL, score_n INTEGER NOT NULL, score_sd REAL, abstained TEXT
        , visit TEXT NOT NULL DEFAULT '', language TEXT NOT NULL DEFAULT '', code TEXT NOT NULL DEFAULT '');
INSERT INTO "checks" VALUES('laughs','b60b41055c5e418e',1781524740,1,'posed_laugh','mic',NULL,3,'{"bursts":6}',NULL,NULL,0,NULL,NULL,'b60b41055c5e418e-1781524740','','');
CREATE TABLE days (
            day TEXT, source TEXT, microphone TEXT, detector TEXT, model TEXT,
            kind TEXT DEFAULT 'laugh', subject TEXT DEFAULT '', measure TEXT,
            n INTEGER NOT NULL, mean REAL NOT NULL, squares REAL NOT NULL, histogram TEXT NOT NULL,
            PRIMARY KEY (day, source, microphone, detector, model, kind, subject, measure)
        ) WITHOUT ROWID;
INSERT INTO "days" VALUES('2026-06-14','microphone','mic','det','','laugh','','duration_s',5,2.0,2.5,'[0,0,0,1,1,2,1,0,0,0]');
CREATE TABLE device (
            id TEXT NOT NULL, first_heard REAL, last_heard REAL
        , undated_until REAL);
INSERT INTO "device" VALUES('8faeb5d63f6872e8',1781514000.0,NULL,NULL);
CREATE TABLE events (
            hour INTEGER, kind TEXT, subject TEXT, microphone TEXT, detector TEXT,
            n INTEGER NOT NULL, seconds REAL NOT NULL,
            PRIMARY KEY (hour, kind, subject, microphone, detector)
        ) WITHOUT ROWID;
CREATE TABLE hours (
            hour INTEGER, reason TEXT, microphone TEXT, detector TEXT,
            seconds REAL NOT NULL, laughs INTEGER NOT NULL, overruns INTEGER NOT NULL,
            clock_trusted INTEGER NOT NULL,
            PRIMARY KEY (hour, reason, microphone, detector)
        ) WITHOUT ROWID;
INSERT INTO "hours" VALUES(1781514000,'listening','mic','det',3600.0,3,0,1);
INSERT INTO "hours" VALUES(1781517600,'listening','mic','det',3600.0,2,0,1);
INSERT INTO "hours" VALUES(1781521200,'listening','mic','det',3600.0,1,0,1);
CREATE TABLE models (
            id TEXT PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, labels TEXT NOT NULL,
            threshold REAL NOT NULL, evaluation TEXT NOT NULL, warnings TEXT NOT NULL
        , standing TEXT NOT NULL DEFAULT 'site', cutoff_scope TEXT NOT NULL DEFAULT 'null');
CREATE TABLE people (
            pseudonym TEXT PRIMARY KEY, name TEXT NOT NULL,
            consented INTEGER NOT NULL, study_consented INTEGER
        , study_covers_voice INTEGER NOT NULL DEFAULT 0);
INSERT INTO "people" VALUES('b60b41055c5e418e','Ana',1781438400,1781438400,1);
INSERT INTO "people" VALUES('4f25c1f88eaba742','Eva',1781524800,NULL,0);
CREATE TABLE replays (
            day TEXT, detector TEXT,
            files INTEGER NOT NULL, seconds REAL NOT NULL, laughs INTEGER NOT NULL,
            PRIMARY KEY (day, detector)
        ) WITHOUT ROWID;
CREATE TABLE study_laughs (
            check_id TEXT NOT NULL REFERENCES checks ON DELETE CASCADE,
            measures TEXT NOT NULL, features TEXT NOT NULL
        );
INSERT INTO "study_laughs" VALUES('laughs','{"pitch_hz":200}','{"mfcc":[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0],"hfcc":[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0],"bfcc":[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]}');
INSERT INTO "study_laughs" VALUES('laughs','{"pitch_hz":201}','{"mfcc":[1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1],"hfcc":[1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1],"bfcc":[1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1]}');
CREATE TABLE voices (
            pseudonym TEXT PRIMARY KEY REFERENCES people ON DELETE CASCADE,
            consented INTEGER NOT NULL, speech_consented INTEGER, refreshed INTEGER NOT NULL,
            model TEXT NOT NULL, mismatched INTEGER NOT NULL, speech TEXT NOT NULL, laugh TEXT NOT NULL
        );
INSERT INTO "voices" VALUES('b60b41055c5e418e',1781524800,1781524800,1781524800,'voice',0,'voice-print:ADgAOAA4ADgAOAA4ADgAOA==','');
INSERT INTO "voices" VALUES('4f25c1f88eaba742',1781524800,NULL,1781524800,'voice',0,'voice-print:ADgAOAA4ADgAOAA4ADgAOA==','');
CREATE TABLE withdrawals (
            pseudonym TEXT, scope TEXT, at INTEGER NOT NULL, PRIMARY KEY (pseudonym, scope)
        );
INSERT INTO "withdrawals" VALUES('571e1adc4f325cbe','all',1781524800);
CREATE INDEX checks_by_person ON checks (pseudonym);
CREATE INDEX study_laughs_by_check ON study_laughs (check_id);
COMMIT;
PRAGMA user_version = 2;
