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
INSERT INTO "assignments" VALUES('alone','2026-06-02','A',0);
INSERT INTO "assignments" VALUES('couple','2026-06-01','B',0);
INSERT INTO "assignments" VALUES('erased','2026-06-01','D',0);
INSERT INTO "assignments" VALUES('erased','2026-06-09','E',0);
INSERT INTO "assignments" VALUES('not-erased','2026-06-01','F',0);
INSERT INTO "assignments" VALUES('not-erased','2026-06-09','G',0);
INSERT INTO "assignments" VALUES('retired','2026-06-01','H',0);
INSERT INTO "assignments" VALUES('retired','2026-06-07','',1);
INSERT INTO "assignments" VALUES('reused','2026-06-01','I',0);
INSERT INTO "assignments" VALUES('unheard','2026-06-14','J',0);
INSERT INTO "assignments" VALUES('unsure','2026-06-01','C',0);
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
INSERT INTO "audit" VALUES(1,1798900325,'the kiosk kiosk','enrolled',NULL,'','005724',NULL);
INSERT INTO "audit" VALUES(2,1798900325,'nurse','enrolled',NULL,'diagnosis: none → pd','A',NULL);
INSERT INTO "audit" VALUES(3,1798900325,'nurse','assigned','alone','from 2026-06-02','A',NULL);
INSERT INTO "audit" VALUES(4,1798900325,'nurse','enrolled',NULL,'diagnosis: none → pd','B',NULL);
INSERT INTO "audit" VALUES(5,1798900325,'nurse','assigned','couple','from 2026-06-01','B',NULL);
INSERT INTO "audit" VALUES(6,1798900325,'nurse','enrolled',NULL,'diagnosis: none → pd','C',NULL);
INSERT INTO "audit" VALUES(7,1798900325,'nurse','assigned','unsure','from 2026-06-01','C',NULL);
INSERT INTO "audit" VALUES(8,1798900325,'nurse','enrolled',NULL,'diagnosis: none → pd','D',NULL);
INSERT INTO "audit" VALUES(9,1798900325,'nurse','assigned','erased','from 2026-06-01','D',NULL);
INSERT INTO "audit" VALUES(10,1798900325,'nurse','enrolled',NULL,'diagnosis: none → pd','E',NULL);
INSERT INTO "audit" VALUES(11,1798900325,'nurse','assigned','erased','from 2026-06-09','E',NULL);
INSERT INTO "audit" VALUES(12,1798900325,'nurse','enrolled',NULL,'diagnosis: none → pd','F',NULL);
INSERT INTO "audit" VALUES(13,1798900325,'nurse','assigned','not-erased','from 2026-06-01','F',NULL);
INSERT INTO "audit" VALUES(14,1798900325,'nurse','enrolled',NULL,'diagnosis: none → pd','G',NULL);
INSERT INTO "audit" VALUES(15,1798900325,'nurse','assigned','not-erased','from 2026-06-09','G',NULL);
INSERT INTO "audit" VALUES(16,1798900325,'nurse','enrolled',NULL,'diagnosis: none → pd','H',NULL);
INSERT INTO "audit" VALUES(17,1798900325,'nurse','assigned','retired','from 2026-06-01','H',NULL);
INSERT INTO "audit" VALUES(18,1798900325,'nurse','enrolled',NULL,NULL,NULL,NULL);
INSERT INTO "audit" VALUES(19,1798900325,'nurse','assigned','reused',NULL,NULL,NULL);
INSERT INTO "audit" VALUES(20,1798900325,'nurse','enrolled',NULL,'diagnosis: none → pd','J',NULL);
INSERT INTO "audit" VALUES(21,1798900325,'nurse','assigned','unheard','from 2026-06-14','J',NULL);
INSERT INTO "audit" VALUES(22,1798900325,'nurse','rated',NULL,'UPDRS of 2026-06-03: none → 31','A',NULL);
INSERT INTO "audit" VALUES(23,1798900325,'nurse','linked','couple','person bob','B',NULL);
INSERT INTO "audit" VALUES(24,1798900325,'nurse','linked','couple','person spouse',NULL,NULL);
INSERT INTO "audit" VALUES(25,1798900325,'nurse','retired','retired','from 2026-06-07',NULL,NULL);
INSERT INTO "audit" VALUES(26,1798900325,'nurse','discarded','alone','visit ann-1781085600',NULL,NULL);
INSERT INTO "audit" VALUES(27,1798900325,'nurse','withdrew a patient',NULL,NULL,NULL,NULL);
INSERT INTO "audit" VALUES(28,1798900325,'nurse','closed','alone','Seen','A','a16b57009252');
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
INSERT INTO "checks" VALUES(1,'ann',1780394400,1,'mic',NULL,'','ann-2','ann-1780394400','vowel','',3,'{"f0_hz":150.0}','site-1',0.9,3,NULL,NULL);
INSERT INTO "checks" VALUES(1,'ann',1780999200,1,'mic',NULL,'','ann-9','ann-1780999200','vowel','',3,'{"f0_hz":150.0}','site-1',0.9,3,NULL,NULL);
INSERT INTO "checks" VALUES(2,'stranger',1781172000,1,'mic',NULL,'','stranger-11','stranger-1781172000','vowel','',3,'{"f0_hz":150.0}',NULL,NULL,0,NULL,NULL);
INSERT INTO "checks" VALUES(3,'bob',1780480800,1,'mic',NULL,'','bob-3','bob-1780480800','vowel','',3,'{"f0_hz":150.0}',NULL,NULL,0,NULL,NULL);
INSERT INTO "checks" VALUES(3,'spouse',1780567200,1,'mic',NULL,'','spouse-4','spouse-1780567200','vowel','',3,'{"f0_hz":150.0}',NULL,NULL,0,NULL,NULL);
INSERT INTO "checks" VALUES(4,'one',1780480800,1,'mic',NULL,'','one-3','one-1780480800','vowel','',3,'{"f0_hz":150.0}',NULL,NULL,0,NULL,NULL);
INSERT INTO "checks" VALUES(4,'other',1780567200,1,'mic',NULL,'','other-4','other-1780567200','vowel','',3,'{"f0_hz":150.0}',NULL,NULL,0,NULL,NULL);
INSERT INTO "checks" VALUES(5,'dan',1780480800,1,'mic',NULL,'','dan-3','dan-1780480800','vowel','',3,'{"f0_hz":150.0}',NULL,NULL,0,NULL,NULL);
INSERT INTO "checks" VALUES(6,'eve',1781258400,1,'mic',NULL,'','eve-12','eve-1781258400','vowel','',3,'{"f0_hz":150.0}',NULL,NULL,0,NULL,NULL);
INSERT INTO "checks" VALUES(6,'eve',1780912800,1,'mic',NULL,'','eve-8','eve-1780912800','vowel','',3,'{"f0_hz":150.0}',NULL,NULL,0,NULL,NULL);
INSERT INTO "checks" VALUES(7,'fay',1780480800,1,'mic',NULL,'','fay-3','fay-1780480800','vowel','',3,'{"f0_hz":150.0}',NULL,NULL,0,NULL,NULL);
INSERT INTO "checks" VALUES(7,'gus',1781258400,1,'mic',NULL,'','gus-12','gus-1781258400','vowel','',3,'{"f0_hz":150.0}',NULL,NULL,0,NULL,NULL);
INSERT INTO "checks" VALUES(8,'hal',1780480800,1,'mic',NULL,'','hal-3','hal-1780480800','vowel','',3,'{"f0_hz":150.0}',NULL,NULL,0,NULL,NULL);
INSERT INTO "checks" VALUES(10,'visitor',1780394400,1,'mic',NULL,'005724','visitor-2','visitor-1780394400','vowel','',3,'{"f0_hz":150.0}',NULL,NULL,0,NULL,NULL);
CREATE TABLE clinic (
	id TEXT NOT NULL, 
	format INTEGER, 
	PRIMARY KEY (id)
)
 WITHOUT ROWID

;
INSERT INTO "clinic" VALUES('ac4e41a0b009b1ff',2);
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
INSERT INTO "discards" VALUES('ann-1781085600');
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
INSERT INTO "flags" VALUES('0380d467fd22','kiosk','','kiosk','unassigned','','2026-06-02','It has data of 1 day with no patient, from 2 Jun 2026. Assign it, or close this if it is a walk-up kiosk.','2026-06-02',1,0,'open',NULL);
INSERT INTO "flags" VALUES('117ea3fe8262','couple','B','couple','not_running','','2026-06-02','Not running for 148 h of the last week, since 2 Jun 2026.','2026-06-15',1,0,'open',NULL);
INSERT INTO "flags" VALUES('355872b13098','unsure','C','unsure','not_running','','2026-06-02','Not running for 148 h of the last week, since 2 Jun 2026.','2026-06-15',1,0,'open',NULL);
INSERT INTO "flags" VALUES('3773f9b5cd20','reused','','reused','withdrawn','','2026-06-07','Its patient withdrew on 7 Jun 2026, and nothing it sends is kept. Collect it.','2026-06-15',1,0,'open',NULL);
INSERT INTO "flags" VALUES('44c43259218b','erased','E','erased','unplaced','','2026-06-08','It cannot be told who is the patient, so the data of eve waits, since 8 Jun 2026. Open the device''s page, and say who each is.','2026-06-15',1,0,'open',NULL);
INSERT INTO "flags" VALUES('4c92cee4bc55','unsure','C','unsure','unplaced','','2026-06-04','It cannot be told who is the patient, so the data of one and other waits, since 3 Jun 2026. Open the device''s page, and say who each is.','2026-06-15',1,0,'open',NULL);
INSERT INTO "flags" VALUES('55d8f3363a88','erased','E','erased','not_running','','2026-06-09','Not running for 138 h of the last week, since 9 Jun 2026.','2026-06-15',1,0,'open',NULL);
INSERT INTO "flags" VALUES('8ca536d71510','alone','A','alone','not_running','','2026-06-02','Not running for 148 h of the last week, since 2 Jun 2026.','2026-06-15',1,0,'open',NULL);
INSERT INTO "flags" VALUES('94b0ff4c27be','alone','A','alone','held','','2026-06-10','Some data waits, because another computer uses its name. It is store s-other-home, last heard from on 15 Jun 2026. Open the device''s page, and say which device it is.','2026-06-15',1,0,'open',NULL);
INSERT INTO "flags" VALUES('a16b57009252','patient/A','A','alone','positive_score','A','2026-06-02','Sustained vowel (0.90 from 2 checks of 6 takes, 95% interval 0.90 to 0.90): the latest screening scores are positive, at a cut-off of 0.50, since 2 Jun 2026.','2026-06-15',1,1,'closed',NULL);
INSERT INTO "flags" VALUES('c78c8b2938c2','kiosk','','kiosk','silent','','2026-06-02','No word from the device for 13 days, since 2 Jun 2026.','2026-06-02',1,0,'open',NULL);
INSERT INTO "flags" VALUES('f48d5cab3074','not-erased','G','not-erased','not_running','','2026-06-09','Not running for 138 h of the last week, since 9 Jun 2026.','2026-06-15',1,0,'open',NULL);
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
INSERT INTO "hours" VALUES(1,1780308000,'listening','mic','det',3600.0,1,0,1,1781521200.0);
INSERT INTO "hours" VALUES(1,1780394400,'listening','mic','det',3600.0,2,0,1,1781521200.0);
INSERT INTO "hours" VALUES(1,1780480800,'listening','mic','det',3600.0,3,0,1,1781521200.0);
INSERT INTO "hours" VALUES(1,1780567200,'listening','mic','det',3600.0,4,0,1,1781521200.0);
INSERT INTO "hours" VALUES(1,1780653600,'listening','mic','det',3600.0,5,0,1,1781521200.0);
INSERT INTO "hours" VALUES(1,1780740000,'listening','mic','det',3600.0,6,0,1,1781521200.0);
INSERT INTO "hours" VALUES(1,1780826400,'listening','mic','det',3600.0,7,0,1,1781521200.0);
INSERT INTO "hours" VALUES(1,1780912800,'listening','mic','det',3600.0,8,0,1,1781521200.0);
INSERT INTO "hours" VALUES(1,1780999200,'listening','mic','det',3600.0,9,0,1,1781521200.0);
INSERT INTO "hours" VALUES(1,1781085600,'listening','mic','det',3600.0,10,0,1,1781521200.0);
INSERT INTO "hours" VALUES(1,1781172000,'listening','mic','det',3600.0,11,0,1,1781521200.0);
INSERT INTO "hours" VALUES(1,1781258400,'listening','mic','det',3600.0,12,0,1,1781521200.0);
INSERT INTO "hours" VALUES(1,1781344800,'listening','mic','det',3600.0,13,0,1,1781521200.0);
INSERT INTO "hours" VALUES(1,1781431200,'listening','mic','det',3600.0,14,0,1,1781521200.0);
INSERT INTO "hours" VALUES(1,1781517600,'listening','mic','det',3600.0,15,0,1,1781521200.0);
INSERT INTO "hours" VALUES(2,1781085600,'listening','mic','det',3600.0,10,0,1,1781521200.0);
INSERT INTO "hours" VALUES(2,1781172000,'listening','mic','det',3600.0,11,0,1,1781521200.0);
INSERT INTO "hours" VALUES(2,1781258400,'listening','mic','det',3600.0,12,0,1,1781521200.0);
INSERT INTO "hours" VALUES(2,1781344800,'listening','mic','det',3600.0,13,0,1,1781521200.0);
INSERT INTO "hours" VALUES(2,1781431200,'listening','mic','det',3600.0,14,0,1,1781521200.0);
INSERT INTO "hours" VALUES(2,1781517600,'listening','mic','det',3600.0,15,0,1,1781521200.0);
INSERT INTO "hours" VALUES(3,1780394400,'listening','mic','det',3600.0,2,0,1,1781521200.0);
INSERT INTO "hours" VALUES(3,1780480800,'listening','mic','det',3600.0,3,0,1,1781521200.0);
INSERT INTO "hours" VALUES(3,1780567200,'listening','mic','det',3600.0,4,0,1,1781521200.0);
INSERT INTO "hours" VALUES(3,1780653600,'listening','mic','det',3600.0,5,0,1,1781521200.0);
INSERT INTO "hours" VALUES(3,1780740000,'listening','mic','det',3600.0,6,0,1,1781521200.0);
INSERT INTO "hours" VALUES(3,1780826400,'listening','mic','det',3600.0,7,0,1,1781521200.0);
INSERT INTO "hours" VALUES(3,1780912800,'listening','mic','det',3600.0,8,0,1,1781521200.0);
INSERT INTO "hours" VALUES(3,1780999200,'listening','mic','det',3600.0,9,0,1,1781521200.0);
INSERT INTO "hours" VALUES(3,1781085600,'listening','mic','det',3600.0,10,0,1,1781521200.0);
INSERT INTO "hours" VALUES(3,1781172000,'listening','mic','det',3600.0,11,0,1,1781521200.0);
INSERT INTO "hours" VALUES(3,1781258400,'listening','mic','det',3600.0,12,0,1,1781521200.0);
INSERT INTO "hours" VALUES(3,1781344800,'listening','mic','det',3600.0,13,0,1,1781521200.0);
INSERT INTO "hours" VALUES(3,1781431200,'listening','mic','det',3600.0,14,0,1,1781521200.0);
INSERT INTO "hours" VALUES(3,1781517600,'listening','mic','det',3600.0,15,0,1,1781521200.0);
INSERT INTO "hours" VALUES(4,1780394400,'listening','mic','det',3600.0,2,0,1,1781521200.0);
INSERT INTO "hours" VALUES(4,1780480800,'listening','mic','det',3600.0,3,0,1,1781521200.0);
INSERT INTO "hours" VALUES(4,1780567200,'listening','mic','det',3600.0,4,0,1,1781521200.0);
INSERT INTO "hours" VALUES(4,1780653600,'listening','mic','det',3600.0,5,0,1,1781521200.0);
INSERT INTO "hours" VALUES(4,1780740000,'listening','mic','det',3600.0,6,0,1,1781521200.0);
INSERT INTO "hours" VALUES(4,1780826400,'listening','mic','det',3600.0,7,0,1,1781521200.0);
INSERT INTO "hours" VALUES(4,1780912800,'listening','mic','det',3600.0,8,0,1,1781521200.0);
INSERT INTO "hours" VALUES(4,1780999200,'listening','mic','det',3600.0,9,0,1,1781521200.0);
INSERT INTO "hours" VALUES(4,1781085600,'listening','mic','det',3600.0,10,0,1,1781521200.0);
INSERT INTO "hours" VALUES(4,1781172000,'listening','mic','det',3600.0,11,0,1,1781521200.0);
INSERT INTO "hours" VALUES(4,1781258400,'listening','mic','det',3600.0,12,0,1,1781521200.0);
INSERT INTO "hours" VALUES(4,1781344800,'listening','mic','det',3600.0,13,0,1,1781521200.0);
INSERT INTO "hours" VALUES(4,1781431200,'listening','mic','det',3600.0,14,0,1,1781521200.0);
INSERT INTO "hours" VALUES(4,1781517600,'listening','mic','det',3600.0,15,0,1,1781521200.0);
INSERT INTO "hours" VALUES(5,1780394400,'listening','mic','det',3600.0,2,0,1,1780830000.0);
INSERT INTO "hours" VALUES(5,1780480800,'listening','mic','det',3600.0,3,0,1,1780830000.0);
INSERT INTO "hours" VALUES(5,1780567200,'listening','mic','det',3600.0,4,0,1,1780830000.0);
INSERT INTO "hours" VALUES(5,1780653600,'listening','mic','det',3600.0,5,0,1,1780830000.0);
INSERT INTO "hours" VALUES(5,1780740000,'listening','mic','det',3600.0,6,0,1,1780830000.0);
INSERT INTO "hours" VALUES(5,1780826400,'listening','mic','det',3600.0,7,0,1,1780830000.0);
INSERT INTO "hours" VALUES(6,1780912800,'listening','mic','det',3600.0,8,0,1,1781521200.0);
INSERT INTO "hours" VALUES(6,1780999200,'listening','mic','det',3600.0,9,0,1,1781521200.0);
INSERT INTO "hours" VALUES(6,1781085600,'listening','mic','det',3600.0,10,0,1,1781521200.0);
INSERT INTO "hours" VALUES(6,1781172000,'listening','mic','det',3600.0,11,0,1,1781521200.0);
INSERT INTO "hours" VALUES(6,1781258400,'listening','mic','det',3600.0,12,0,1,1781521200.0);
INSERT INTO "hours" VALUES(6,1781344800,'listening','mic','det',3600.0,13,0,1,1781521200.0);
INSERT INTO "hours" VALUES(6,1781431200,'listening','mic','det',3600.0,14,0,1,1781521200.0);
INSERT INTO "hours" VALUES(6,1781517600,'listening','mic','det',3600.0,15,0,1,1781521200.0);
INSERT INTO "hours" VALUES(7,1780394400,'listening','mic','det',3600.0,2,0,1,1781521200.0);
INSERT INTO "hours" VALUES(7,1780480800,'listening','mic','det',3600.0,3,0,1,1781521200.0);
INSERT INTO "hours" VALUES(7,1780567200,'listening','mic','det',3600.0,4,0,1,1781521200.0);
INSERT INTO "hours" VALUES(7,1780653600,'listening','mic','det',3600.0,5,0,1,1781521200.0);
INSERT INTO "hours" VALUES(7,1780740000,'listening','mic','det',3600.0,6,0,1,1781521200.0);
INSERT INTO "hours" VALUES(7,1780826400,'listening','mic','det',3600.0,7,0,1,1781521200.0);
INSERT INTO "hours" VALUES(7,1780912800,'listening','mic','det',3600.0,8,0,1,1781521200.0);
INSERT INTO "hours" VALUES(7,1780999200,'listening','mic','det',3600.0,9,0,1,1781521200.0);
INSERT INTO "hours" VALUES(7,1781085600,'listening','mic','det',3600.0,10,0,1,1781521200.0);
INSERT INTO "hours" VALUES(7,1781172000,'listening','mic','det',3600.0,11,0,1,1781521200.0);
INSERT INTO "hours" VALUES(7,1781258400,'listening','mic','det',3600.0,12,0,1,1781521200.0);
INSERT INTO "hours" VALUES(7,1781344800,'listening','mic','det',3600.0,13,0,1,1781521200.0);
INSERT INTO "hours" VALUES(7,1781431200,'listening','mic','det',3600.0,14,0,1,1781521200.0);
INSERT INTO "hours" VALUES(7,1781517600,'listening','mic','det',3600.0,15,0,1,1781521200.0);
INSERT INTO "hours" VALUES(8,1780394400,'listening','mic','det',3600.0,2,0,1,1780743600.0);
INSERT INTO "hours" VALUES(8,1780480800,'listening','mic','det',3600.0,3,0,1,1780743600.0);
INSERT INTO "hours" VALUES(8,1780567200,'listening','mic','det',3600.0,4,0,1,1780743600.0);
INSERT INTO "hours" VALUES(8,1780653600,'listening','mic','det',3600.0,5,0,1,1780743600.0);
INSERT INTO "hours" VALUES(8,1780740000,'listening','mic','det',3600.0,6,0,1,1780743600.0);
INSERT INTO "hours" VALUES(10,1780394400,'listening','mic','det',3600.0,2,0,1,1780398000.0);
CREATE TABLE links (
	device TEXT NOT NULL, 
	pseudonym TEXT NOT NULL, 
	patient TEXT, 
	PRIMARY KEY (device, pseudonym)
)
 WITHOUT ROWID

;
INSERT INTO "links" VALUES('couple','bob','B');
INSERT INTO "links" VALUES('couple','spouse','');
INSERT INTO "links" VALUES('kiosk','visitor','005724');
INSERT INTO "links" VALUES('reused','ivy','I');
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
INSERT INTO "models" VALUES(1,'site-1','laugh','site','real',0.5,'{"auc":0.86,"sensitivity":0.83,"specificity":0.83}','[]','site','null');
INSERT INTO "models" VALUES(2,'site-1','laugh','site','real',0.5,'{"auc":0.86,"sensitivity":0.83,"specificity":0.83}','[]','site','null');
INSERT INTO "models" VALUES(3,'site-1','laugh','site','real',0.5,'{"auc":0.86,"sensitivity":0.83,"specificity":0.83}','[]','site','null');
INSERT INTO "models" VALUES(4,'site-1','laugh','site','real',0.5,'{"auc":0.86,"sensitivity":0.83,"specificity":0.83}','[]','site','null');
INSERT INTO "models" VALUES(5,'site-1','laugh','site','real',0.5,'{"auc":0.86,"sensitivity":0.83,"specificity":0.83}','[]','site','null');
INSERT INTO "models" VALUES(6,'site-1','laugh','site','real',0.5,'{"auc":0.86,"sensitivity":0.83,"specificity":0.83}','[]','site','null');
INSERT INTO "models" VALUES(7,'site-1','laugh','site','real',0.5,'{"auc":0.86,"sensitivity":0.83,"specificity":0.83}','[]','site','null');
INSERT INTO "models" VALUES(8,'site-1','laugh','site','real',0.5,'{"auc":0.86,"sensitivity":0.83,"specificity":0.83}','[]','site','null');
INSERT INTO "models" VALUES(9,'site-1','laugh','site','real',0.5,'{"auc":0.86,"sensitivity":0.83,"specificity":0.83}','[]','site','null');
INSERT INTO "models" VALUES(10,'site-1','laugh','site','real',0.5,'{"auc":0.86,"sensitivity":0.83,"specificity":0.83}','[]','site','null');
INSERT INTO "models" VALUES(11,'site-1','laugh','site','real',0.5,'{"auc":0.86,"sensitivity":0.83,"specificity":0.83}','[]','site','null');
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
INSERT INTO "overviews" VALUES('alone',4,4,1781524800.0,'{"name":"alone","status":"attention","findings":["Not running for 148 h of the last week, since 2 Jun 2026.","Sustained vowel (0.90 from 2 checks of 6 takes, 95% interval 0.90 to 0.90): the latest screening scores are positive, at a cut-off of 0.50, since 2 Jun 2026."],"notes":[],"last_word":"2026-06-15","hours_a_day":1.0,"rate":8.0,"people":["ann"],"last_check":"2026-06-09","has_laugh_model":false,"simulated":false,"flags":[{"kind":"not_running","subject":"","series":"","onset":"2026-06-02","reason":"Not running for 148 h of the last week, since 2 Jun 2026."},{"kind":"positive_score","subject":"ann","series":"vowel/ann/vowel/mic//site-1///","onset":"2026-06-02","reason":"Sustained vowel (0.90 from 2 checks of 6 takes, 95% interval 0.90 to 0.90): the latest screening scores are positive, at a cut-off of 0.50, since 2 Jun 2026."}],"period":["2026-05-18","2026-06-14"],"rates":[[739769,2.0],[739770,3.0],[739771,4.0],[739772,5.0],[739773,6.0],[739774,7.0],[739775,8.0],[739776,9.0],[739777,10.0],[739778,11.0],[739779,12.0],[739780,13.0],[739781,14.0]],"residents":[]}');
INSERT INTO "overviews" VALUES('couple',4,4,1781524800.0,'{"name":"couple","status":"attention","findings":["Not running for 148 h of the last week, since 2 Jun 2026."],"notes":[],"last_word":"2026-06-15","hours_a_day":1.0,"rate":8.0,"people":["bob","spouse"],"last_check":"2026-06-04","has_laugh_model":false,"simulated":false,"flags":[{"kind":"not_running","subject":"","series":"","onset":"2026-06-02","reason":"Not running for 148 h of the last week, since 2 Jun 2026."}],"period":["2026-05-18","2026-06-14"],"rates":[[739769,2.0],[739770,3.0],[739771,4.0],[739772,5.0],[739773,6.0],[739774,7.0],[739775,8.0],[739776,9.0],[739777,10.0],[739778,11.0],[739779,12.0],[739780,13.0],[739781,14.0]],"residents":[]}');
INSERT INTO "overviews" VALUES('erased',4,4,1781524800.0,'{"name":"erased","status":"attention","findings":["Not running for 138 h of the last week, since 9 Jun 2026."],"notes":[],"last_word":"2026-06-15","hours_a_day":1.0,"rate":11.5,"people":["eve"],"last_check":"2026-06-12","has_laugh_model":false,"simulated":false,"flags":[{"kind":"not_running","subject":"","series":"","onset":"2026-06-09","reason":"Not running for 138 h of the last week, since 9 Jun 2026."}],"period":["2026-05-18","2026-06-14"],"rates":[[739776,9.0],[739777,10.0],[739778,11.0],[739779,12.0],[739780,13.0],[739781,14.0]],"residents":[]}');
INSERT INTO "overviews" VALUES('kiosk',1,1,1781524800.0,'{"name":"kiosk","status":"silent","findings":["No word from the device for 13 days, since 2 Jun 2026."],"notes":[],"last_word":"2026-06-02","hours_a_day":null,"rate":null,"people":["visitor"],"last_check":"2026-06-02","has_laugh_model":false,"simulated":false,"flags":[{"kind":"silent","subject":"","series":"","onset":"2026-06-02","reason":"No word from the device for 13 days, since 2 Jun 2026."}],"period":["2026-05-18","2026-06-14"],"rates":[[739769,2.0]],"residents":[]}');
INSERT INTO "overviews" VALUES('not-erased',3,3,1781524800.0,'{"name":"not-erased","status":"attention","findings":["Not running for 138 h of the last week, since 9 Jun 2026."],"notes":[],"last_word":"2026-06-15","hours_a_day":1.0,"rate":11.5,"people":["gus"],"last_check":"2026-06-12","has_laugh_model":false,"simulated":false,"flags":[{"kind":"not_running","subject":"","series":"","onset":"2026-06-09","reason":"Not running for 138 h of the last week, since 9 Jun 2026."}],"period":["2026-05-18","2026-06-14"],"rates":[[739776,9.0],[739777,10.0],[739778,11.0],[739779,12.0],[739780,13.0],[739781,14.0]],"residents":[]}');
INSERT INTO "overviews" VALUES('patient/005724',1,1,1781524800.0,'{"name":"kiosk","status":"unknown","findings":[],"notes":["It has not listened to the room lately."],"last_word":"2026-06-02","hours_a_day":null,"rate":null,"people":["005724"],"last_check":"2026-06-02","has_laugh_model":false,"simulated":false,"flags":[],"period":["2026-05-18","2026-06-14"],"rates":[],"residents":[]}');
INSERT INTO "overviews" VALUES('patient/A',2,2,1781524800.0,'{"name":"alone","status":"attention","findings":["Not running for 148 h of the last week, since 2 Jun 2026.","Sustained vowel (0.90 from 2 checks of 6 takes, 95% interval 0.90 to 0.90): the latest screening scores are positive, at a cut-off of 0.50, since 2 Jun 2026."],"notes":[],"last_word":"2026-06-15","hours_a_day":1.0,"rate":8.0,"people":["A"],"last_check":"2026-06-09","has_laugh_model":false,"simulated":false,"flags":[{"kind":"not_running","subject":"","series":"","onset":"2026-06-02","reason":"Not running for 148 h of the last week, since 2 Jun 2026."},{"kind":"positive_score","subject":"A","series":"vowel/A/vowel/mic of alone//site-1///","onset":"2026-06-02","reason":"Sustained vowel (0.90 from 2 checks of 6 takes, 95% interval 0.90 to 0.90): the latest screening scores are positive, at a cut-off of 0.50, since 2 Jun 2026."}],"period":["2026-05-18","2026-06-14"],"rates":[[739769,2.0],[739770,3.0],[739771,4.0],[739772,5.0],[739773,6.0],[739774,7.0],[739775,8.0],[739776,9.0],[739777,10.0],[739778,11.0],[739779,12.0],[739780,13.0],[739781,14.0]],"residents":[]}');
INSERT INTO "overviews" VALUES('patient/B',3,3,1781524800.0,'{"name":"couple","status":"attention","findings":["Not running for 148 h of the last week, since 2 Jun 2026."],"notes":[],"last_word":"2026-06-15","hours_a_day":1.0,"rate":8.0,"people":["B"],"last_check":"2026-06-03","has_laugh_model":false,"simulated":false,"flags":[{"kind":"not_running","subject":"","series":"","onset":"2026-06-02","reason":"Not running for 148 h of the last week, since 2 Jun 2026."}],"period":["2026-05-18","2026-06-14"],"rates":[[739769,2.0],[739770,3.0],[739771,4.0],[739772,5.0],[739773,6.0],[739774,7.0],[739775,8.0],[739776,9.0],[739777,10.0],[739778,11.0],[739779,12.0],[739780,13.0],[739781,14.0]],"residents":[]}');
INSERT INTO "overviews" VALUES('patient/C',1,1,1781524800.0,'{"name":"unsure","status":"attention","findings":["Not running for 148 h of the last week, since 2 Jun 2026."],"notes":[],"last_word":"2026-06-15","hours_a_day":1.0,"rate":8.0,"people":[],"last_check":null,"has_laugh_model":false,"simulated":false,"flags":[{"kind":"not_running","subject":"","series":"","onset":"2026-06-02","reason":"Not running for 148 h of the last week, since 2 Jun 2026."}],"period":["2026-05-18","2026-06-14"],"rates":[[739769,2.0],[739770,3.0],[739771,4.0],[739772,5.0],[739773,6.0],[739774,7.0],[739775,8.0],[739776,9.0],[739777,10.0],[739778,11.0],[739779,12.0],[739780,13.0],[739781,14.0]],"residents":[]}');
INSERT INTO "overviews" VALUES('patient/D',2,2,1781524800.0,'{"name":"erased","status":"unknown","findings":[],"notes":["Its baseline, which takes four weeks of listening, is not complete."],"last_word":"2026-06-08","hours_a_day":1.0,"rate":4.5,"people":["D"],"last_check":"2026-06-03","has_laugh_model":false,"simulated":false,"flags":[],"period":["2026-05-18","2026-06-14"],"rates":[[739769,2.0],[739770,3.0],[739771,4.0],[739772,5.0],[739773,6.0],[739774,7.0],[739775,8.0]],"residents":[]}');
INSERT INTO "overviews" VALUES('patient/E',1,1,1781524800.0,'{"name":"erased","status":"attention","findings":["Not running for 138 h of the last week, since 9 Jun 2026."],"notes":[],"last_word":"2026-06-15","hours_a_day":1.0,"rate":11.5,"people":["E"],"last_check":"2026-06-12","has_laugh_model":false,"simulated":false,"flags":[{"kind":"not_running","subject":"","series":"","onset":"2026-06-09","reason":"Not running for 138 h of the last week, since 9 Jun 2026."}],"period":["2026-05-18","2026-06-14"],"rates":[[739776,9.0],[739777,10.0],[739778,11.0],[739779,12.0],[739780,13.0],[739781,14.0]],"residents":[]}');
INSERT INTO "overviews" VALUES('patient/F',2,2,1781524800.0,'{"name":"not-erased","status":"unknown","findings":[],"notes":["Its baseline, which takes four weeks of listening, is not complete."],"last_word":"2026-06-08","hours_a_day":1.0,"rate":4.5,"people":["F"],"last_check":"2026-06-03","has_laugh_model":false,"simulated":false,"flags":[],"period":["2026-05-18","2026-06-14"],"rates":[[739769,2.0],[739770,3.0],[739771,4.0],[739772,5.0],[739773,6.0],[739774,7.0],[739775,8.0]],"residents":[]}');
INSERT INTO "overviews" VALUES('patient/G',1,1,1781524800.0,'{"name":"not-erased","status":"attention","findings":["Not running for 138 h of the last week, since 9 Jun 2026."],"notes":[],"last_word":"2026-06-15","hours_a_day":1.0,"rate":11.5,"people":["G"],"last_check":"2026-06-12","has_laugh_model":false,"simulated":false,"flags":[{"kind":"not_running","subject":"","series":"","onset":"2026-06-09","reason":"Not running for 138 h of the last week, since 9 Jun 2026."}],"period":["2026-05-18","2026-06-14"],"rates":[[739776,9.0],[739777,10.0],[739778,11.0],[739779,12.0],[739780,13.0],[739781,14.0]],"residents":[]}');
INSERT INTO "overviews" VALUES('patient/H',2,2,1781524800.0,'{"name":"retired","status":"unknown","findings":[],"notes":["Its baseline, which takes four weeks of listening, is not complete."],"last_word":"2026-06-06","hours_a_day":1.0,"rate":3.5,"people":["H"],"last_check":"2026-06-03","has_laugh_model":false,"simulated":false,"flags":[],"period":["2026-05-18","2026-06-14"],"rates":[[739769,2.0],[739770,3.0],[739771,4.0],[739772,5.0],[739773,6.0]],"residents":[]}');
INSERT INTO "overviews" VALUES('patient/I',2,2,1781524800.0,NULL);
INSERT INTO "overviews" VALUES('patient/J',1,1,1781524800.0,NULL);
INSERT INTO "overviews" VALUES('retired',3,3,1781524800.0,NULL);
INSERT INTO "overviews" VALUES('reused',4,4,1781524800.0,NULL);
INSERT INTO "overviews" VALUES('unheard',1,1,1781524800.0,NULL);
INSERT INTO "overviews" VALUES('unsure',2,2,1781524800.0,'{"name":"unsure","status":"attention","findings":["Not running for 148 h of the last week, since 2 Jun 2026."],"notes":[],"last_word":"2026-06-15","hours_a_day":1.0,"rate":8.0,"people":["one","other"],"last_check":"2026-06-04","has_laugh_model":false,"simulated":false,"flags":[{"kind":"not_running","subject":"","series":"","onset":"2026-06-02","reason":"Not running for 148 h of the last week, since 2 Jun 2026."}],"period":["2026-05-18","2026-06-14"],"rates":[[739769,2.0],[739770,3.0],[739771,4.0],[739772,5.0],[739773,6.0],[739774,7.0],[739775,8.0],[739776,9.0],[739777,10.0],[739778,11.0],[739779,12.0],[739780,13.0],[739781,14.0]],"residents":[]}');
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
INSERT INTO "patients" VALUES('005724',NULL,NULL,NULL,NULL,0,'005724');
INSERT INTO "patients" VALUES('A',NULL,NULL,'pd',NULL,0,'a');
INSERT INTO "patients" VALUES('B',NULL,NULL,'pd',NULL,0,'b');
INSERT INTO "patients" VALUES('C',NULL,NULL,'pd',NULL,0,'c');
INSERT INTO "patients" VALUES('D',NULL,NULL,'pd',NULL,0,'d');
INSERT INTO "patients" VALUES('E',NULL,NULL,'pd',NULL,0,'e');
INSERT INTO "patients" VALUES('F',NULL,NULL,'pd',NULL,0,'f');
INSERT INTO "patients" VALUES('G',NULL,NULL,'pd',NULL,0,'g');
INSERT INTO "patients" VALUES('H',NULL,NULL,'pd',NULL,0,'h');
INSERT INTO "patients" VALUES('I',NULL,NULL,NULL,NULL,1780826400,'i');
INSERT INTO "patients" VALUES('J',NULL,NULL,'pd',NULL,0,'j');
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
INSERT INTO "ratings" VALUES('A','2026-06-03',31.0);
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
INSERT INTO "stores" VALUES(1,'alone','s-alone',0,'{"store":"s-alone","name":"alone","at":1781521200.0,"clock_trusted":true,"time_zone":"UTC","first_heard":1780308000.0,"reason":"listening","problems":0,"has_laugh_model":false,"backlog":0,"simulated":false,"machine":"one","version":"","models":{},"rollouts":{"serial":0,"outcomes":{},"untrusted":false}}',NULL);
INSERT INTO "stores" VALUES(2,'alone','s-other-home',0,'{"store":"s-other-home","name":"alone","at":1781521200.0,"clock_trusted":true,"time_zone":"UTC","first_heard":1781085600.0,"reason":"listening","problems":0,"has_laugh_model":false,"backlog":0,"simulated":false,"machine":"two","version":"","models":{},"rollouts":{"serial":0,"outcomes":{},"untrusted":false}}',NULL);
INSERT INTO "stores" VALUES(3,'couple','s-couple',0,'{"store":"s-couple","name":"couple","at":1781521200.0,"clock_trusted":true,"time_zone":"UTC","first_heard":1780394400.0,"reason":"listening","problems":0,"has_laugh_model":false,"backlog":0,"simulated":false,"machine":"one","version":"","models":{},"rollouts":{"serial":0,"outcomes":{},"untrusted":false}}',NULL);
INSERT INTO "stores" VALUES(4,'unsure','s-unsure',0,'{"store":"s-unsure","name":"unsure","at":1781521200.0,"clock_trusted":true,"time_zone":"UTC","first_heard":1780394400.0,"reason":"listening","problems":0,"has_laugh_model":false,"backlog":0,"simulated":false,"machine":"one","version":"","models":{},"rollouts":{"serial":0,"outcomes":{},"untrusted":false}}',NULL);
INSERT INTO "stores" VALUES(5,'erased','s-before',0,'{"store":"s-before","name":"erased","at":1780830000.0,"clock_trusted":true,"time_zone":"UTC","first_heard":1780394400.0,"reason":"listening","problems":0,"has_laugh_model":false,"backlog":0,"simulated":false,"machine":"one","version":"","models":{},"rollouts":{"serial":0,"outcomes":{},"untrusted":false}}',NULL);
INSERT INTO "stores" VALUES(6,'erased','s-after',0,'{"store":"s-after","name":"erased","at":1781521200.0,"clock_trusted":true,"time_zone":"UTC","first_heard":1780912800.0,"reason":"listening","problems":0,"has_laugh_model":false,"backlog":0,"simulated":false,"machine":"one","version":"","models":{},"rollouts":{"serial":0,"outcomes":{},"untrusted":false}}',NULL);
INSERT INTO "stores" VALUES(7,'not-erased','s-both',0,'{"store":"s-both","name":"not-erased","at":1781521200.0,"clock_trusted":true,"time_zone":"UTC","first_heard":1780394400.0,"reason":"listening","problems":0,"has_laugh_model":false,"backlog":0,"simulated":false,"machine":"one","version":"","models":{},"rollouts":{"serial":0,"outcomes":{},"untrusted":false}}',NULL);
INSERT INTO "stores" VALUES(8,'retired','s-retired',0,'{"store":"s-retired","name":"retired","at":1780743600.0,"clock_trusted":true,"time_zone":"UTC","first_heard":1780394400.0,"reason":"listening","problems":0,"has_laugh_model":false,"backlog":0,"simulated":false,"machine":"one","version":"","models":{},"rollouts":{"serial":0,"outcomes":{},"untrusted":false}}',NULL);
INSERT INTO "stores" VALUES(9,'reused','s-withdrawn',0,'{"store":"s-withdrawn","name":"reused","at":1780830000.0,"clock_trusted":true,"time_zone":"UTC","first_heard":1780394400.0,"reason":"listening","problems":0,"has_laugh_model":false,"backlog":0,"simulated":false,"machine":"one","version":"","models":{},"rollouts":{"serial":0,"outcomes":{},"untrusted":false}}',NULL);
INSERT INTO "stores" VALUES(10,'kiosk','s-kiosk',0,'{"store":"s-kiosk","name":"kiosk","at":1780398000.0,"clock_trusted":true,"time_zone":"UTC","first_heard":1780394400.0,"reason":"listening","problems":0,"has_laugh_model":false,"backlog":0,"simulated":false,"machine":"one","version":"","models":{},"rollouts":{"serial":0,"outcomes":{},"untrusted":false}}',NULL);
INSERT INTO "stores" VALUES(11,'reused','s-reused',0,'{"store":"s-reused","name":"reused","at":1781521200.0,"clock_trusted":true,"time_zone":"UTC","first_heard":1781085600.0,"reason":"listening","problems":0,"has_laugh_model":false,"backlog":0,"simulated":false,"machine":"one","version":"","models":{},"rollouts":{"serial":0,"outcomes":{},"untrusted":false}}',NULL);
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
INSERT INTO "withdrawals" VALUES('ivy','all','reused',0,1780826400);
CREATE INDEX ix_stores_store_id ON stores (store_id);
CREATE INDEX checks_by_person ON checks (pseudonym);
CREATE UNIQUE INDEX patients_in_any_case ON patients (folded);
CREATE INDEX ix_audit_flag ON audit (flag);
CREATE INDEX ix_audit_patient ON audit (patient);
COMMIT;
PRAGMA user_version = 0;
