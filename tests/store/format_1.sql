-- A database as format 1 wrote it, with made-up rows. Never change it: users hold files like it.
BEGIN TRANSACTION;
CREATE TABLE abstentions (
            day TEXT, source TEXT, microphone TEXT, detector TEXT, model TEXT, reason TEXT,
            n INTEGER NOT NULL,
            PRIMARY KEY (day, source, microphone, detector, model, reason)
        ) WITHOUT ROWID;
INSERT INTO "abstentions" VALUES('2026-03-10','microphone','USB','detector-1','laugh-1','short',2);
CREATE TABLE checks (
            id TEXT PRIMARY KEY, pseudonym TEXT REFERENCES people ON DELETE CASCADE,
            at INTEGER NOT NULL, clock_trusted INTEGER NOT NULL, kind TEXT NOT NULL, microphone TEXT NOT NULL,
            medication TEXT, n INTEGER NOT NULL, measures TEXT NOT NULL,
            model TEXT, score REAL, score_n INTEGER NOT NULL, score_sd REAL, abstained TEXT
        );
INSERT INTO "checks" VALUES('c1','aa',1773144060,1,'posed_laugh','USB','takes_none',1,'{"duration_s":1.0}',NULL,NULL,0,NULL,NULL);
CREATE TABLE days (
            day TEXT, source TEXT, microphone TEXT, detector TEXT, model TEXT, measure TEXT,
            n INTEGER NOT NULL, mean REAL NOT NULL, squares REAL NOT NULL, histogram TEXT NOT NULL,
            PRIMARY KEY (day, source, microphone, detector, model, measure)
        ) WITHOUT ROWID;
INSERT INTO "days" VALUES('2026-03-10','microphone','USB','detector-1','','duration_s',2,1.5,0.5,'[0,0,0,1,0,1,0,0,0,0]');
CREATE TABLE device (
            id TEXT NOT NULL, first_heard REAL, last_heard REAL
        );
INSERT INTO "device" VALUES('0123456789abcdef',1773144000.0,1773147600.0);
CREATE TABLE hours (
            hour INTEGER, reason TEXT, microphone TEXT, detector TEXT,
            seconds REAL NOT NULL, laughs INTEGER NOT NULL, overruns INTEGER NOT NULL,
            clock_trusted INTEGER NOT NULL,
            PRIMARY KEY (hour, reason, microphone, detector)
        ) WITHOUT ROWID;
INSERT INTO "hours" VALUES(1773144000,'listening','USB','detector-1',3600.0,2,0,1);
CREATE TABLE models (
            id TEXT PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, labels TEXT NOT NULL,
            threshold REAL NOT NULL, evaluation TEXT NOT NULL, warnings TEXT NOT NULL
        );
INSERT INTO "models" VALUES('laugh-1','laugh','Test model','simulated',0.4,'{"auc":0.5}','["Simulated."]');
CREATE TABLE people (
            pseudonym TEXT PRIMARY KEY, name TEXT NOT NULL,
            consented INTEGER NOT NULL, study_consented INTEGER
        );
INSERT INTO "people" VALUES('aa','P-1',1773144000,1773144000);
CREATE TABLE replays (
            day TEXT, detector TEXT,
            files INTEGER NOT NULL, seconds REAL NOT NULL, laughs INTEGER NOT NULL,
            PRIMARY KEY (day, detector)
        ) WITHOUT ROWID;
INSERT INTO "replays" VALUES('2026-03-10','detector-1',1,27.8,4);
CREATE TABLE study_laughs (
            check_id TEXT NOT NULL REFERENCES checks ON DELETE CASCADE,
            measures TEXT NOT NULL, features TEXT NOT NULL
        );
INSERT INTO "study_laughs" VALUES('c1','{"pitch_hz":null}','{"mfcc":[0.0,1.0]}');
CREATE TABLE withdrawals (
            pseudonym TEXT, scope TEXT, at INTEGER NOT NULL, PRIMARY KEY (pseudonym, scope)
        );
INSERT INTO "withdrawals" VALUES('bb','all',1773144000);
CREATE INDEX checks_by_person ON checks (pseudonym);
CREATE INDEX study_laughs_by_check ON study_laughs (check_id);
COMMIT;
PRAGMA user_version = 1;
