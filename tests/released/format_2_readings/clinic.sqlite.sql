BEGIN TRANSACTION;
CREATE TABLE abstentions (
	store INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	source TEXT NOT NULL, 
	microphone TEXT NOT NULL, 
	detector TEXT NOT NULL, 
	model TEXT NOT NULL, 
	day TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	n INTEGER, 
	PRIMARY KEY (store, day, source, microphone, detector, model, kind, subject, reason)
)
 WITHOUT ROWID

;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('2');
CREATE TABLE assignments (
	device TEXT NOT NULL, 
	first_day TEXT NOT NULL, 
	patient TEXT, 
	retired BOOLEAN, 
	PRIMARY KEY (device, first_day)
)
 WITHOUT ROWID

;
CREATE TABLE audit (
	id INTEGER NOT NULL, 
	at BIGINT, 
	who TEXT, 
	action TEXT, 
	device TEXT, 
	detail TEXT, 
	patient TEXT, 
	flag TEXT, 
	PRIMARY KEY (id)
);
CREATE TABLE bundles (
	bundle TEXT NOT NULL, 
	part INTEGER NOT NULL, 
	data BLOB, 
	PRIMARY KEY (bundle, part)
)
 WITHOUT ROWID

;
CREATE TABLE checks (
	store INTEGER NOT NULL, 
	pseudonym TEXT, 
	at BIGINT, 
	clock_trusted BOOLEAN, 
	microphone TEXT, 
	medication TEXT, 
	code TEXT, 
	id TEXT NOT NULL, 
	visit TEXT, 
	kind TEXT, 
	language TEXT, 
	n INTEGER, 
	measures TEXT, 
	model TEXT, 
	score DOUBLE, 
	score_n INTEGER, 
	score_sd DOUBLE, 
	abstained TEXT, 
	PRIMARY KEY (store, id)
)
 WITHOUT ROWID

;
INSERT INTO "checks" VALUES(1,'9f8d244b7d964742',1781092800,1,'mic-224948',NULL,'','279245567c411a1d','8b6327de005901ea','reading','it',1,'{"f0_sd_semitones":1.2}','speech-a0e4c268680d',0.9,1,NULL,NULL);
INSERT INTO "checks" VALUES(1,'9f8d244b7d964742',1781006400,1,'files',NULL,'','3571faa143c937ea','b3acfbf789441706','reading','it',1,'{"f0_sd_semitones":1.2}','speech-a0e4c268680d',0.9,1,NULL,NULL);
INSERT INTO "checks" VALUES(1,'9f8d244b7d964742',1781438400,1,'mic-224948',NULL,'','40f7a13a0360101d','ad15a80f91a582e9','reading','it',1,'{"f0_sd_semitones":1.2}','speech-a0e4c268680d',0.9,1,NULL,NULL);
INSERT INTO "checks" VALUES(1,'9f8d244b7d964742',1781265600,1,'mic-224948',NULL,'','49163a92566cb559','c2c0b52006af9931','reading','it',1,'{"f0_sd_semitones":1.2}','speech-a0e4c268680d',0.9,1,NULL,NULL);
INSERT INTO "checks" VALUES(1,'9f8d244b7d964742',1781352000,1,'files',NULL,'','63b9710380e85a62','aedc68f2cf21d2f1','reading','it',1,'{"f0_sd_semitones":1.2}','speech-a0e4c268680d',0.9,1,NULL,NULL);
INSERT INTO "checks" VALUES(1,'9f8d244b7d964742',1781179200,1,'files',NULL,'','e1f2d6c32f4155a0','567aa78562d6b56d','reading','it',1,'{"f0_sd_semitones":1.2}','speech-a0e4c268680d',0.9,1,NULL,NULL);
CREATE TABLE clinic (
	id TEXT NOT NULL, 
	format INTEGER, 
	PRIMARY KEY (id)
)
 WITHOUT ROWID

;
INSERT INTO "clinic" VALUES('c3e7b77c773b5987',2);
CREATE TABLE days (
	store INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	source TEXT NOT NULL, 
	microphone TEXT NOT NULL, 
	detector TEXT NOT NULL, 
	model TEXT NOT NULL, 
	day TEXT NOT NULL, 
	measure TEXT NOT NULL, 
	n INTEGER, 
	mean DOUBLE, 
	squares DOUBLE, 
	histogram TEXT, 
	PRIMARY KEY (store, day, source, microphone, detector, model, kind, subject, measure)
)
 WITHOUT ROWID

;
CREATE TABLE discards (
	visit TEXT NOT NULL, 
	PRIMARY KEY (visit)
)
 WITHOUT ROWID

;
CREATE TABLE events (
	store INTEGER NOT NULL, 
	hour BIGINT NOT NULL, 
	kind TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	microphone TEXT NOT NULL, 
	detector TEXT NOT NULL, 
	n INTEGER, 
	seconds DOUBLE, 
	PRIMARY KEY (store, hour, kind, subject, microphone, detector)
)
 WITHOUT ROWID

;
CREATE TABLE flags (
	id TEXT NOT NULL, 
	owner TEXT, 
	patient TEXT, 
	device TEXT, 
	kind TEXT, 
	subject TEXT, 
	onset TEXT, 
	reason TEXT, 
	last_seen TEXT, 
	active BOOLEAN, 
	stands BOOLEAN, 
	state TEXT, 
	snoozed_until TEXT, 
	PRIMARY KEY (id)
)
 WITHOUT ROWID

;
CREATE TABLE hours (
	store INTEGER NOT NULL, 
	hour BIGINT NOT NULL, 
	reason TEXT NOT NULL, 
	microphone TEXT NOT NULL, 
	detector TEXT NOT NULL, 
	seconds DOUBLE, 
	laughs INTEGER, 
	overruns INTEGER, 
	clock_trusted BOOLEAN, 
	stated_at DOUBLE, 
	PRIMARY KEY (store, hour, reason, microphone, detector)
)
 WITHOUT ROWID

;
CREATE TABLE links (
	device TEXT NOT NULL, 
	pseudonym TEXT NOT NULL, 
	patient TEXT, 
	PRIMARY KEY (device, pseudonym)
)
 WITHOUT ROWID

;
CREATE TABLE models (
	store INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	kind TEXT, 
	name TEXT, 
	labels TEXT, 
	threshold DOUBLE, 
	evaluation TEXT, 
	warnings TEXT, 
	standing TEXT, 
	cutoff_scope TEXT, 
	PRIMARY KEY (store, id)
)
 WITHOUT ROWID

;
INSERT INTO "models" VALUES(1,'speech-a0e4c268680d','speech','Pitch variation and pauses','real',0.5,'{"auc":0.896,"sensitivity":0.769,"specificity":0.9,"auc_interval":[0.765,0.988],"sensitivity_interval":[0.462,0.95],"specificity_interval":[0.683,0.988],"people":33,"summary":"On 33 Italian readers, 13 of them patients, the AUC was 0.90 (0.77 to 0.99), and 0.90 across real rooms. A cut-off that clears 90% of the controls flagged 77% of the patients."}','["The cut-off that ships with the model is for reading in Italian. It would flag 21% of English audiobooks, 89% of learners reading English, 26% of radio speech, so other speech is flagged only by a cut-off that the site has set for it.","Tested on one small corpus, whose two groups were recorded differently, and not against other causes of flat or halting speech. The score is not a person''s risk."]','external','[{"scope":{"language":"it","task":"reading"},"threshold":0.5,"evaluation":{"auc":0.896,"sensitivity":0.769,"specificity":0.9,"auc_interval":[0.765,0.988],"sensitivity_interval":[0.462,0.95],"specificity_interval":[0.683,0.988],"people":33,"summary":"On 33 Italian readers, 13 of them patients, the AUC was 0.90 (0.77 to 0.99), and 0.90 across real rooms. A cut-off that clears 90% of the controls flagged 77% of the patients."}}]');
CREATE TABLE overviews (
	name TEXT NOT NULL, 
	changes INTEGER, 
	changes_seen INTEGER, 
	at DOUBLE, 
	overview TEXT, 
	PRIMARY KEY (name)
)
 WITHOUT ROWID

;
INSERT INTO "overviews" VALUES('home-1',1,NULL,NULL,NULL);
CREATE TABLE patients (
	code TEXT NOT NULL, 
	birth_year INTEGER, 
	sex TEXT, 
	diagnosis TEXT, 
	note TEXT, 
	withdrawn_at BIGINT, 
	folded TEXT, 
	PRIMARY KEY (code)
)
 WITHOUT ROWID

;
CREATE TABLE plans (
	device TEXT NOT NULL, 
	serial BIGINT, 
	"plan" TEXT, 
	signature BLOB, 
	PRIMARY KEY (device)
)
 WITHOUT ROWID

;
CREATE TABLE ratings (
	patient TEXT NOT NULL, 
	day TEXT NOT NULL, 
	updrs DOUBLE, 
	PRIMARY KEY (patient, day)
)
 WITHOUT ROWID

;
CREATE TABLE refusals (
	device TEXT NOT NULL, 
	fault TEXT NOT NULL, 
	n BIGINT, 
	last_at BIGINT, 
	PRIMARY KEY (device, fault)
)
 WITHOUT ROWID

;
CREATE TABLE replays (
	store INTEGER NOT NULL, 
	day TEXT NOT NULL, 
	detector TEXT NOT NULL, 
	files INTEGER, 
	seconds DOUBLE, 
	laughs INTEGER, 
	PRIMARY KEY (store, day, detector)
)
 WITHOUT ROWID

;
CREATE TABLE rollout_devices (
	device TEXT NOT NULL, 
	rollout INTEGER NOT NULL, 
	rolled_back BOOLEAN, 
	PRIMARY KEY (device, rollout)
)
 WITHOUT ROWID

;
CREATE TABLE rollouts (
	id INTEGER NOT NULL, 
	at BIGINT, 
	kind TEXT, 
	name TEXT, 
	value TEXT, 
	model TEXT, 
	parts INTEGER, 
	to_all BOOLEAN, 
	PRIMARY KEY (id)
);
CREATE TABLE stores (
	id INTEGER NOT NULL, 
	device TEXT NOT NULL, 
	store_id TEXT NOT NULL, 
	by_file BOOLEAN NOT NULL, 
	heartbeat TEXT NOT NULL, 
	confirmed BOOLEAN, 
	PRIMARY KEY (id), 
	UNIQUE (device, store_id)
);
INSERT INTO "stores" VALUES(1,'home-1','64701f9961bd7d7e',0,'{"store":"64701f9961bd7d7e","name":"home-1","at":1781524800.0,"clock_trusted":false,"time_zone":"UTC","first_heard":null,"reason":"not_running","problems":0,"has_laugh_model":false,"backlog":0,"simulated":false,"machine":"88de9522dfa1","version":"0.1.0","models":{"detector":"detector-de23679f4181","voice":"voice-e882a97aa9ee","vowel":"vowel-d248d048c46d","speech":"speech-a0e4c268680d"},"rollouts":{"serial":0,"outcomes":{},"untrusted":false}}',NULL);
CREATE TABLE study_events (
	store INTEGER NOT NULL, 
	check_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	pseudonym TEXT, 
	at BIGINT, 
	rejoined BIGINT, 
	measures TEXT, 
	features TEXT, 
	PRIMARY KEY (store, check_id, number)
)
 WITHOUT ROWID

;
CREATE TABLE users (
	name TEXT NOT NULL, 
	password_hash TEXT, 
	role TEXT, 
	session TEXT, 
	PRIMARY KEY (name)
)
 WITHOUT ROWID

;
CREATE TABLE withdrawals (
	pseudonym TEXT NOT NULL, 
	scope TEXT NOT NULL, 
	device TEXT NOT NULL, 
	by_file BOOLEAN NOT NULL, 
	at BIGINT, 
	PRIMARY KEY (pseudonym, scope, device, by_file)
)
 WITHOUT ROWID

;
CREATE INDEX ix_stores_store_id ON stores (store_id);
CREATE INDEX checks_by_person ON checks (pseudonym);
CREATE UNIQUE INDEX patients_in_any_case ON patients (folded);
CREATE INDEX ix_audit_flag ON audit (flag);
CREATE INDEX ix_audit_patient ON audit (patient);
COMMIT;
PRAGMA user_version = 0;
