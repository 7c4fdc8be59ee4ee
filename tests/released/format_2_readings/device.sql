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
INSERT INTO "checks" VALUES('40f7a13a0360101d','9f8d244b7d964742',1781438400,1,'reading','mic',NULL,1,'{"f0_sd_semitones":1.2}','speech-a0e4c268680d',0.9,1,NULL,NULL,'ad15a80f91a582e9','it','');
INSERT INTO "checks" VALUES('63b9710380e85a62','9f8d244b7d964742',1781352000,1,'reading','files',NULL,1,'{"f0_sd_semitones":1.2}','speech-a0e4c268680d',0.9,1,NULL,NULL,'aedc68f2cf21d2f1','it','');
INSERT INTO "checks" VALUES('49163a92566cb559','9f8d244b7d964742',1781265600,1,'reading','mic',NULL,1,'{"f0_sd_semitones":1.2}','speech-a0e4c268680d',0.9,1,NULL,NULL,'c2c0b52006af9931','it','');
INSERT INTO "checks" VALUES('e1f2d6c32f4155a0','9f8d244b7d964742',1781179200,1,'reading','files',NULL,1,'{"f0_sd_semitones":1.2}','speech-a0e4c268680d',0.9,1,NULL,NULL,'567aa78562d6b56d','it','');
INSERT INTO "checks" VALUES('279245567c411a1d','9f8d244b7d964742',1781092800,1,'reading','mic',NULL,1,'{"f0_sd_semitones":1.2}','speech-a0e4c268680d',0.9,1,NULL,NULL,'8b6327de005901ea','it','');
INSERT INTO "checks" VALUES('3571faa143c937ea','9f8d244b7d964742',1781006400,1,'reading','files',NULL,1,'{"f0_sd_semitones":1.2}','speech-a0e4c268680d',0.9,1,NULL,NULL,'b3acfbf789441706','it','');
CREATE TABLE days (
            day TEXT, source TEXT, microphone TEXT, detector TEXT, model TEXT,
            kind TEXT DEFAULT 'laugh', subject TEXT DEFAULT '', measure TEXT,
            n INTEGER NOT NULL, mean REAL NOT NULL, squares REAL NOT NULL, histogram TEXT NOT NULL,
            PRIMARY KEY (day, source, microphone, detector, model, kind, subject, measure)
        ) WITHOUT ROWID;
CREATE TABLE device (
            id TEXT NOT NULL, first_heard REAL, last_heard REAL
        , undated_until REAL);
INSERT INTO "device" VALUES('64701f9961bd7d7e',NULL,NULL,NULL);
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
CREATE TABLE models (
            id TEXT PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, labels TEXT NOT NULL,
            threshold REAL NOT NULL, evaluation TEXT NOT NULL, warnings TEXT NOT NULL
        , standing TEXT NOT NULL DEFAULT 'site', cutoff_scope TEXT NOT NULL DEFAULT 'null');
INSERT INTO "models" VALUES('speech-a0e4c268680d','speech','Pitch variation and pauses','real',0.5,'{"auc":0.896,"auc_interval":[0.765,0.988],"sensitivity":0.769,"sensitivity_interval":[0.462,0.95],"specificity":0.9,"specificity_interval":[0.683,0.988],"people":33,"patients":13,"conditions":{"reading, as_recorded":{"auc":0.896,"auc_interval":[0.765,0.988],"people":33},"reading, rooms":{"auc":0.903,"auc_interval":[0.749,0.992],"people":32},"reading, background_swapped":{"auc":0.896,"auc_interval":[0.765,0.988],"people":33},"phrases, as_recorded":{"auc":0.841,"auc_interval":[0.718,0.94],"people":44},"phrases, rooms":{"auc":0.851,"auc_interval":[0.727,0.957],"people":44},"phrases, background_swapped":{"auc":0.841,"auc_interval":[0.718,0.94],"people":44}},"healthy_flagged":{"English audiobooks":{"recordings":80,"share":0.212},"learners reading English":{"recordings":97,"share":0.887},"radio speech":{"recordings":27,"share":0.259}},"summary":"On 33 Italian readers, 13 of them patients, the AUC was 0.90 (0.77 to 0.99), and 0.90 across real rooms. A cut-off that clears 90% of the controls flagged 77% of the patients."}','["The cut-off that ships with the model is for reading in Italian. It would flag 21% of English audiobooks, 89% of learners reading English, 26% of radio speech, so other speech is flagged only by a cut-off that the site has set for it.","Tested on one small corpus, whose two groups were recorded differently, and not against other causes of flat or halting speech. The score is not a person''s risk."]','external','[{"scope":{"language":"it","task":"reading"},"threshold":0.5,"evaluation":{"auc":0.896,"auc_interval":[0.765,0.988],"sensitivity":0.769,"sensitivity_interval":[0.462,0.95],"specificity":0.9,"specificity_interval":[0.683,0.988],"people":33,"patients":13,"conditions":{"reading, as_recorded":{"auc":0.896,"auc_interval":[0.765,0.988],"people":33},"reading, rooms":{"auc":0.903,"auc_interval":[0.749,0.992],"people":32},"reading, background_swapped":{"auc":0.896,"auc_interval":[0.765,0.988],"people":33},"phrases, as_recorded":{"auc":0.841,"auc_interval":[0.718,0.94],"people":44},"phrases, rooms":{"auc":0.851,"auc_interval":[0.727,0.957],"people":44},"phrases, background_swapped":{"auc":0.841,"auc_interval":[0.718,0.94],"people":44}},"healthy_flagged":{"English audiobooks":{"recordings":80,"share":0.212},"learners reading English":{"recordings":97,"share":0.887},"radio speech":{"recordings":27,"share":0.259}},"summary":"On 33 Italian readers, 13 of them patients, the AUC was 0.90 (0.77 to 0.99), and 0.90 across real rooms. A cut-off that clears 90% of the controls flagged 77% of the patients."}}]');
CREATE TABLE people (
            pseudonym TEXT PRIMARY KEY, name TEXT NOT NULL,
            consented INTEGER NOT NULL, study_consented INTEGER
        , study_covers_voice INTEGER NOT NULL DEFAULT 0);
INSERT INTO "people" VALUES('9f8d244b7d964742','Ana',1780747200,NULL,0);
CREATE TABLE replays (
            day TEXT, detector TEXT,
            files INTEGER NOT NULL, seconds REAL NOT NULL, laughs INTEGER NOT NULL,
            PRIMARY KEY (day, detector)
        ) WITHOUT ROWID;
CREATE TABLE study_laughs (
            check_id TEXT NOT NULL REFERENCES checks ON DELETE CASCADE,
            measures TEXT NOT NULL, features TEXT NOT NULL
        );
CREATE TABLE voices (
            pseudonym TEXT PRIMARY KEY REFERENCES people ON DELETE CASCADE,
            consented INTEGER NOT NULL, speech_consented INTEGER, refreshed INTEGER NOT NULL,
            model TEXT NOT NULL, mismatched INTEGER NOT NULL, speech TEXT NOT NULL, laugh TEXT NOT NULL
        );
CREATE TABLE withdrawals (
            pseudonym TEXT, scope TEXT, at INTEGER NOT NULL, PRIMARY KEY (pseudonym, scope)
        );
CREATE INDEX checks_by_person ON checks (pseudonym);
CREATE INDEX study_laughs_by_check ON study_laughs (check_id);
COMMIT;
PRAGMA user_version = 2;
