SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.abstentions (
    store integer NOT NULL,
    kind text NOT NULL,
    subject text NOT NULL,
    source text NOT NULL,
    microphone text NOT NULL,
    detector text NOT NULL,
    model text NOT NULL,
    day text NOT NULL,
    reason text NOT NULL,
    n integer
);
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.assignments (
    device text NOT NULL,
    first_day text NOT NULL,
    patient text,
    retired boolean
);
CREATE TABLE public.audit (
    id integer NOT NULL,
    at bigint,
    who text,
    action text,
    device text,
    detail text,
    patient text,
    flag text
);
CREATE SEQUENCE public.audit_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.audit_id_seq OWNED BY public.audit.id;
CREATE TABLE public.bundles (
    bundle text NOT NULL,
    part integer NOT NULL,
    data bytea
);
CREATE TABLE public.checks (
    store integer NOT NULL,
    pseudonym text,
    at bigint,
    clock_trusted boolean,
    microphone text,
    medication text,
    code text,
    id text NOT NULL,
    visit text,
    kind text,
    language text,
    n integer,
    measures text,
    model text,
    score double precision,
    score_n integer,
    score_sd double precision,
    abstained text
);
CREATE TABLE public.clinic (
    id text NOT NULL,
    format integer
);
CREATE TABLE public.days (
    store integer NOT NULL,
    kind text NOT NULL,
    subject text NOT NULL,
    source text NOT NULL,
    microphone text NOT NULL,
    detector text NOT NULL,
    model text NOT NULL,
    day text NOT NULL,
    measure text NOT NULL,
    n integer,
    mean double precision,
    squares double precision,
    histogram text
);
CREATE TABLE public.discards (
    visit text NOT NULL
);
CREATE TABLE public.events (
    store integer NOT NULL,
    hour bigint NOT NULL,
    kind text NOT NULL,
    subject text NOT NULL,
    microphone text NOT NULL,
    detector text NOT NULL,
    n integer,
    seconds double precision
);
CREATE TABLE public.flags (
    id text NOT NULL,
    owner text,
    patient text,
    device text,
    kind text,
    subject text,
    onset text,
    reason text,
    last_seen text,
    active boolean,
    stands boolean,
    state text,
    snoozed_until text
);
CREATE TABLE public.hours (
    store integer NOT NULL,
    hour bigint NOT NULL,
    reason text NOT NULL,
    microphone text NOT NULL,
    detector text NOT NULL,
    seconds double precision,
    laughs integer,
    overruns integer,
    clock_trusted boolean,
    stated_at double precision
);
CREATE TABLE public.links (
    device text NOT NULL,
    pseudonym text NOT NULL,
    patient text
);
CREATE TABLE public.models (
    store integer NOT NULL,
    id text NOT NULL,
    kind text,
    name text,
    labels text,
    threshold double precision,
    evaluation text,
    warnings text,
    standing text,
    cutoff_scope text
);
CREATE TABLE public.overviews (
    name text NOT NULL,
    changes integer,
    changes_seen integer,
    at double precision,
    overview text
);
CREATE TABLE public.patients (
    code text NOT NULL,
    birth_year integer,
    sex text,
    diagnosis text,
    note text,
    withdrawn_at bigint,
    folded text
);
CREATE TABLE public.plans (
    device text NOT NULL,
    serial bigint,
    plan text,
    signature bytea
);
CREATE TABLE public.ratings (
    patient text NOT NULL,
    day text NOT NULL,
    updrs double precision
);
CREATE TABLE public.refusals (
    device text NOT NULL,
    fault text NOT NULL,
    n bigint,
    last_at bigint
);
CREATE TABLE public.replays (
    store integer NOT NULL,
    day text NOT NULL,
    detector text NOT NULL,
    files integer,
    seconds double precision,
    laughs integer
);
CREATE TABLE public.rollout_devices (
    device text NOT NULL,
    rollout integer NOT NULL,
    rolled_back boolean
);
CREATE TABLE public.rollouts (
    id integer NOT NULL,
    at bigint,
    kind text,
    name text,
    value text,
    model text,
    parts integer,
    to_all boolean
);
CREATE SEQUENCE public.rollouts_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.rollouts_id_seq OWNED BY public.rollouts.id;
CREATE TABLE public.stores (
    id integer NOT NULL,
    device text NOT NULL,
    store_id text NOT NULL,
    by_file boolean NOT NULL,
    heartbeat text NOT NULL,
    confirmed boolean
);
CREATE SEQUENCE public.stores_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.stores_id_seq OWNED BY public.stores.id;
CREATE TABLE public.study_events (
    store integer NOT NULL,
    check_id text NOT NULL,
    number integer NOT NULL,
    pseudonym text,
    at bigint,
    rejoined bigint,
    measures text,
    features text
);
CREATE TABLE public.users (
    name text NOT NULL,
    password_hash text,
    role text,
    session text
);
CREATE TABLE public.withdrawals (
    pseudonym text NOT NULL,
    scope text NOT NULL,
    device text NOT NULL,
    by_file boolean NOT NULL,
    at bigint
);
ALTER TABLE ONLY public.audit ALTER COLUMN id SET DEFAULT nextval('public.audit_id_seq'::regclass);
ALTER TABLE ONLY public.rollouts ALTER COLUMN id SET DEFAULT nextval('public.rollouts_id_seq'::regclass);
ALTER TABLE ONLY public.stores ALTER COLUMN id SET DEFAULT nextval('public.stores_id_seq'::regclass);
INSERT INTO public.alembic_version VALUES ('2');
INSERT INTO public.assignments VALUES ('alone', '2026-06-02', 'A', false);
INSERT INTO public.assignments VALUES ('couple', '2026-06-01', 'B', false);
INSERT INTO public.assignments VALUES ('unsure', '2026-06-01', 'C', false);
INSERT INTO public.assignments VALUES ('erased', '2026-06-01', 'D', false);
INSERT INTO public.assignments VALUES ('erased', '2026-06-09', 'E', false);
INSERT INTO public.assignments VALUES ('not-erased', '2026-06-01', 'F', false);
INSERT INTO public.assignments VALUES ('not-erased', '2026-06-09', 'G', false);
INSERT INTO public.assignments VALUES ('retired', '2026-06-01', 'H', false);
INSERT INTO public.assignments VALUES ('reused', '2026-06-01', 'I', false);
INSERT INTO public.assignments VALUES ('unheard', '2026-06-14', 'J', false);
INSERT INTO public.assignments VALUES ('retired', '2026-06-07', '', true);
INSERT INTO public.audit VALUES (1, 1798900326, 'the kiosk kiosk', 'enrolled', NULL, '', '005724', NULL);
INSERT INTO public.audit VALUES (2, 1798900326, 'nurse', 'enrolled', NULL, 'diagnosis: none → pd', 'A', NULL);
INSERT INTO public.audit VALUES (3, 1798900326, 'nurse', 'assigned', 'alone', 'from 2026-06-02', 'A', NULL);
INSERT INTO public.audit VALUES (4, 1798900326, 'nurse', 'enrolled', NULL, 'diagnosis: none → pd', 'B', NULL);
INSERT INTO public.audit VALUES (5, 1798900326, 'nurse', 'assigned', 'couple', 'from 2026-06-01', 'B', NULL);
INSERT INTO public.audit VALUES (6, 1798900326, 'nurse', 'enrolled', NULL, 'diagnosis: none → pd', 'C', NULL);
INSERT INTO public.audit VALUES (7, 1798900326, 'nurse', 'assigned', 'unsure', 'from 2026-06-01', 'C', NULL);
INSERT INTO public.audit VALUES (8, 1798900326, 'nurse', 'enrolled', NULL, 'diagnosis: none → pd', 'D', NULL);
INSERT INTO public.audit VALUES (9, 1798900326, 'nurse', 'assigned', 'erased', 'from 2026-06-01', 'D', NULL);
INSERT INTO public.audit VALUES (10, 1798900326, 'nurse', 'enrolled', NULL, 'diagnosis: none → pd', 'E', NULL);
INSERT INTO public.audit VALUES (11, 1798900326, 'nurse', 'assigned', 'erased', 'from 2026-06-09', 'E', NULL);
INSERT INTO public.audit VALUES (12, 1798900326, 'nurse', 'enrolled', NULL, 'diagnosis: none → pd', 'F', NULL);
INSERT INTO public.audit VALUES (13, 1798900326, 'nurse', 'assigned', 'not-erased', 'from 2026-06-01', 'F', NULL);
INSERT INTO public.audit VALUES (14, 1798900326, 'nurse', 'enrolled', NULL, 'diagnosis: none → pd', 'G', NULL);
INSERT INTO public.audit VALUES (15, 1798900326, 'nurse', 'assigned', 'not-erased', 'from 2026-06-09', 'G', NULL);
INSERT INTO public.audit VALUES (16, 1798900326, 'nurse', 'enrolled', NULL, 'diagnosis: none → pd', 'H', NULL);
INSERT INTO public.audit VALUES (17, 1798900326, 'nurse', 'assigned', 'retired', 'from 2026-06-01', 'H', NULL);
INSERT INTO public.audit VALUES (20, 1798900326, 'nurse', 'enrolled', NULL, 'diagnosis: none → pd', 'J', NULL);
INSERT INTO public.audit VALUES (21, 1798900326, 'nurse', 'assigned', 'unheard', 'from 2026-06-14', 'J', NULL);
INSERT INTO public.audit VALUES (22, 1798900326, 'nurse', 'rated', NULL, 'UPDRS of 2026-06-03: none → 31', 'A', NULL);
INSERT INTO public.audit VALUES (23, 1798900326, 'nurse', 'linked', 'couple', 'person bob', 'B', NULL);
INSERT INTO public.audit VALUES (24, 1798900326, 'nurse', 'linked', 'couple', 'person spouse', NULL, NULL);
INSERT INTO public.audit VALUES (25, 1798900326, 'nurse', 'retired', 'retired', 'from 2026-06-07', NULL, NULL);
INSERT INTO public.audit VALUES (26, 1798900326, 'nurse', 'discarded', 'alone', 'visit ann-1781085600', NULL, NULL);
INSERT INTO public.audit VALUES (18, 1798900326, 'nurse', 'enrolled', NULL, NULL, NULL, NULL);
INSERT INTO public.audit VALUES (19, 1798900326, 'nurse', 'assigned', 'reused', NULL, NULL, NULL);
INSERT INTO public.audit VALUES (27, 1798900326, 'nurse', 'withdrew a patient', NULL, NULL, NULL, NULL);
INSERT INTO public.audit VALUES (28, 1798900326, 'nurse', 'closed', 'alone', 'Seen', 'A', 'a16b57009252');
INSERT INTO public.checks VALUES (1, 'ann', 1780394400, true, 'mic', NULL, '', 'ann-2', 'ann-1780394400', 'vowel', '', 3, '{"f0_hz":150.0}', 'site-1', 0.9, 3, NULL, NULL);
INSERT INTO public.checks VALUES (1, 'ann', 1780999200, true, 'mic', NULL, '', 'ann-9', 'ann-1780999200', 'vowel', '', 3, '{"f0_hz":150.0}', 'site-1', 0.9, 3, NULL, NULL);
INSERT INTO public.checks VALUES (2, 'stranger', 1781172000, true, 'mic', NULL, '', 'stranger-11', 'stranger-1781172000', 'vowel', '', 3, '{"f0_hz":150.0}', NULL, NULL, 0, NULL, NULL);
INSERT INTO public.checks VALUES (3, 'bob', 1780480800, true, 'mic', NULL, '', 'bob-3', 'bob-1780480800', 'vowel', '', 3, '{"f0_hz":150.0}', NULL, NULL, 0, NULL, NULL);
INSERT INTO public.checks VALUES (3, 'spouse', 1780567200, true, 'mic', NULL, '', 'spouse-4', 'spouse-1780567200', 'vowel', '', 3, '{"f0_hz":150.0}', NULL, NULL, 0, NULL, NULL);
INSERT INTO public.checks VALUES (4, 'one', 1780480800, true, 'mic', NULL, '', 'one-3', 'one-1780480800', 'vowel', '', 3, '{"f0_hz":150.0}', NULL, NULL, 0, NULL, NULL);
INSERT INTO public.checks VALUES (4, 'other', 1780567200, true, 'mic', NULL, '', 'other-4', 'other-1780567200', 'vowel', '', 3, '{"f0_hz":150.0}', NULL, NULL, 0, NULL, NULL);
INSERT INTO public.checks VALUES (5, 'dan', 1780480800, true, 'mic', NULL, '', 'dan-3', 'dan-1780480800', 'vowel', '', 3, '{"f0_hz":150.0}', NULL, NULL, 0, NULL, NULL);
INSERT INTO public.checks VALUES (6, 'eve', 1780912800, true, 'mic', NULL, '', 'eve-8', 'eve-1780912800', 'vowel', '', 3, '{"f0_hz":150.0}', NULL, NULL, 0, NULL, NULL);
INSERT INTO public.checks VALUES (6, 'eve', 1781258400, true, 'mic', NULL, '', 'eve-12', 'eve-1781258400', 'vowel', '', 3, '{"f0_hz":150.0}', NULL, NULL, 0, NULL, NULL);
INSERT INTO public.checks VALUES (7, 'fay', 1780480800, true, 'mic', NULL, '', 'fay-3', 'fay-1780480800', 'vowel', '', 3, '{"f0_hz":150.0}', NULL, NULL, 0, NULL, NULL);
INSERT INTO public.checks VALUES (7, 'gus', 1781258400, true, 'mic', NULL, '', 'gus-12', 'gus-1781258400', 'vowel', '', 3, '{"f0_hz":150.0}', NULL, NULL, 0, NULL, NULL);
INSERT INTO public.checks VALUES (8, 'hal', 1780480800, true, 'mic', NULL, '', 'hal-3', 'hal-1780480800', 'vowel', '', 3, '{"f0_hz":150.0}', NULL, NULL, 0, NULL, NULL);
INSERT INTO public.checks VALUES (10, 'visitor', 1780394400, true, 'mic', NULL, '005724', 'visitor-2', 'visitor-1780394400', 'vowel', '', 3, '{"f0_hz":150.0}', NULL, NULL, 0, NULL, NULL);
INSERT INTO public.clinic VALUES ('d8db8457f08708ae', 2);
INSERT INTO public.discards VALUES ('ann-1781085600');
INSERT INTO public.flags VALUES ('94b0ff4c27be', 'alone', 'A', 'alone', 'held', '', '2026-06-10', 'Some data waits, because another computer uses its name. It is store s-other-home, last heard from on 15 Jun 2026. Open the device''s page, and say which device it is.', '2026-06-15', true, false, 'open', NULL);
INSERT INTO public.flags VALUES ('8ca536d71510', 'alone', 'A', 'alone', 'not_running', '', '2026-06-02', 'Not running for 148 h of the last week, since 2 Jun 2026.', '2026-06-15', true, false, 'open', NULL);
INSERT INTO public.flags VALUES ('117ea3fe8262', 'couple', 'B', 'couple', 'not_running', '', '2026-06-02', 'Not running for 148 h of the last week, since 2 Jun 2026.', '2026-06-15', true, false, 'open', NULL);
INSERT INTO public.flags VALUES ('55d8f3363a88', 'erased', 'E', 'erased', 'not_running', '', '2026-06-09', 'Not running for 138 h of the last week, since 9 Jun 2026.', '2026-06-15', true, false, 'open', NULL);
INSERT INTO public.flags VALUES ('44c43259218b', 'erased', 'E', 'erased', 'unplaced', '', '2026-06-08', 'It cannot be told who is the patient, so the data of eve waits, since 8 Jun 2026. Open the device''s page, and say who each is.', '2026-06-15', true, false, 'open', NULL);
INSERT INTO public.flags VALUES ('c78c8b2938c2', 'kiosk', '', 'kiosk', 'silent', '', '2026-06-02', 'No word from the device for 13 days, since 2 Jun 2026.', '2026-06-02', true, false, 'open', NULL);
INSERT INTO public.flags VALUES ('0380d467fd22', 'kiosk', '', 'kiosk', 'unassigned', '', '2026-06-02', 'It has data of 1 day with no patient, from 2 Jun 2026. Assign it, or close this if it is a walk-up kiosk.', '2026-06-02', true, false, 'open', NULL);
INSERT INTO public.flags VALUES ('f48d5cab3074', 'not-erased', 'G', 'not-erased', 'not_running', '', '2026-06-09', 'Not running for 138 h of the last week, since 9 Jun 2026.', '2026-06-15', true, false, 'open', NULL);
INSERT INTO public.flags VALUES ('3773f9b5cd20', 'reused', '', 'reused', 'withdrawn', '', '2026-06-07', 'Its patient withdrew on 7 Jun 2026, and nothing it sends is kept. Collect it.', '2026-06-15', true, false, 'open', NULL);
INSERT INTO public.flags VALUES ('355872b13098', 'unsure', 'C', 'unsure', 'not_running', '', '2026-06-02', 'Not running for 148 h of the last week, since 2 Jun 2026.', '2026-06-15', true, false, 'open', NULL);
INSERT INTO public.flags VALUES ('4c92cee4bc55', 'unsure', 'C', 'unsure', 'unplaced', '', '2026-06-04', 'It cannot be told who is the patient, so the data of one and other waits, since 3 Jun 2026. Open the device''s page, and say who each is.', '2026-06-15', true, false, 'open', NULL);
INSERT INTO public.flags VALUES ('a16b57009252', 'patient/A', 'A', 'alone', 'positive_score', 'A', '2026-06-02', 'Sustained vowel (0.90 from 2 checks of 6 takes, 95% interval 0.90 to 0.90): the latest screening scores are positive, at a cut-off of 0.50, since 2 Jun 2026.', '2026-06-15', true, true, 'closed', NULL);
INSERT INTO public.hours VALUES (1, 1780308000, 'listening', 'mic', 'det', 3600, 1, 0, true, 1781521200);
INSERT INTO public.hours VALUES (1, 1780394400, 'listening', 'mic', 'det', 3600, 2, 0, true, 1781521200);
INSERT INTO public.hours VALUES (1, 1780480800, 'listening', 'mic', 'det', 3600, 3, 0, true, 1781521200);
INSERT INTO public.hours VALUES (1, 1780567200, 'listening', 'mic', 'det', 3600, 4, 0, true, 1781521200);
INSERT INTO public.hours VALUES (1, 1780653600, 'listening', 'mic', 'det', 3600, 5, 0, true, 1781521200);
INSERT INTO public.hours VALUES (1, 1780740000, 'listening', 'mic', 'det', 3600, 6, 0, true, 1781521200);
INSERT INTO public.hours VALUES (1, 1780826400, 'listening', 'mic', 'det', 3600, 7, 0, true, 1781521200);
INSERT INTO public.hours VALUES (1, 1780912800, 'listening', 'mic', 'det', 3600, 8, 0, true, 1781521200);
INSERT INTO public.hours VALUES (1, 1780999200, 'listening', 'mic', 'det', 3600, 9, 0, true, 1781521200);
INSERT INTO public.hours VALUES (1, 1781085600, 'listening', 'mic', 'det', 3600, 10, 0, true, 1781521200);
INSERT INTO public.hours VALUES (1, 1781172000, 'listening', 'mic', 'det', 3600, 11, 0, true, 1781521200);
INSERT INTO public.hours VALUES (1, 1781258400, 'listening', 'mic', 'det', 3600, 12, 0, true, 1781521200);
INSERT INTO public.hours VALUES (1, 1781344800, 'listening', 'mic', 'det', 3600, 13, 0, true, 1781521200);
INSERT INTO public.hours VALUES (1, 1781431200, 'listening', 'mic', 'det', 3600, 14, 0, true, 1781521200);
INSERT INTO public.hours VALUES (1, 1781517600, 'listening', 'mic', 'det', 3600, 15, 0, true, 1781521200);
INSERT INTO public.hours VALUES (2, 1781085600, 'listening', 'mic', 'det', 3600, 10, 0, true, 1781521200);
INSERT INTO public.hours VALUES (2, 1781172000, 'listening', 'mic', 'det', 3600, 11, 0, true, 1781521200);
INSERT INTO public.hours VALUES (2, 1781258400, 'listening', 'mic', 'det', 3600, 12, 0, true, 1781521200);
INSERT INTO public.hours VALUES (2, 1781344800, 'listening', 'mic', 'det', 3600, 13, 0, true, 1781521200);
INSERT INTO public.hours VALUES (2, 1781431200, 'listening', 'mic', 'det', 3600, 14, 0, true, 1781521200);
INSERT INTO public.hours VALUES (2, 1781517600, 'listening', 'mic', 'det', 3600, 15, 0, true, 1781521200);
INSERT INTO public.hours VALUES (3, 1780394400, 'listening', 'mic', 'det', 3600, 2, 0, true, 1781521200);
INSERT INTO public.hours VALUES (3, 1780480800, 'listening', 'mic', 'det', 3600, 3, 0, true, 1781521200);
INSERT INTO public.hours VALUES (3, 1780567200, 'listening', 'mic', 'det', 3600, 4, 0, true, 1781521200);
INSERT INTO public.hours VALUES (3, 1780653600, 'listening', 'mic', 'det', 3600, 5, 0, true, 1781521200);
INSERT INTO public.hours VALUES (3, 1780740000, 'listening', 'mic', 'det', 3600, 6, 0, true, 1781521200);
INSERT INTO public.hours VALUES (3, 1780826400, 'listening', 'mic', 'det', 3600, 7, 0, true, 1781521200);
INSERT INTO public.hours VALUES (3, 1780912800, 'listening', 'mic', 'det', 3600, 8, 0, true, 1781521200);
INSERT INTO public.hours VALUES (3, 1780999200, 'listening', 'mic', 'det', 3600, 9, 0, true, 1781521200);
INSERT INTO public.hours VALUES (3, 1781085600, 'listening', 'mic', 'det', 3600, 10, 0, true, 1781521200);
INSERT INTO public.hours VALUES (3, 1781172000, 'listening', 'mic', 'det', 3600, 11, 0, true, 1781521200);
INSERT INTO public.hours VALUES (3, 1781258400, 'listening', 'mic', 'det', 3600, 12, 0, true, 1781521200);
INSERT INTO public.hours VALUES (3, 1781344800, 'listening', 'mic', 'det', 3600, 13, 0, true, 1781521200);
INSERT INTO public.hours VALUES (3, 1781431200, 'listening', 'mic', 'det', 3600, 14, 0, true, 1781521200);
INSERT INTO public.hours VALUES (3, 1781517600, 'listening', 'mic', 'det', 3600, 15, 0, true, 1781521200);
INSERT INTO public.hours VALUES (4, 1780394400, 'listening', 'mic', 'det', 3600, 2, 0, true, 1781521200);
INSERT INTO public.hours VALUES (4, 1780480800, 'listening', 'mic', 'det', 3600, 3, 0, true, 1781521200);
INSERT INTO public.hours VALUES (4, 1780567200, 'listening', 'mic', 'det', 3600, 4, 0, true, 1781521200);
INSERT INTO public.hours VALUES (4, 1780653600, 'listening', 'mic', 'det', 3600, 5, 0, true, 1781521200);
INSERT INTO public.hours VALUES (4, 1780740000, 'listening', 'mic', 'det', 3600, 6, 0, true, 1781521200);
INSERT INTO public.hours VALUES (4, 1780826400, 'listening', 'mic', 'det', 3600, 7, 0, true, 1781521200);
INSERT INTO public.hours VALUES (4, 1780912800, 'listening', 'mic', 'det', 3600, 8, 0, true, 1781521200);
INSERT INTO public.hours VALUES (4, 1780999200, 'listening', 'mic', 'det', 3600, 9, 0, true, 1781521200);
INSERT INTO public.hours VALUES (4, 1781085600, 'listening', 'mic', 'det', 3600, 10, 0, true, 1781521200);
INSERT INTO public.hours VALUES (4, 1781172000, 'listening', 'mic', 'det', 3600, 11, 0, true, 1781521200);
INSERT INTO public.hours VALUES (4, 1781258400, 'listening', 'mic', 'det', 3600, 12, 0, true, 1781521200);
INSERT INTO public.hours VALUES (4, 1781344800, 'listening', 'mic', 'det', 3600, 13, 0, true, 1781521200);
INSERT INTO public.hours VALUES (4, 1781431200, 'listening', 'mic', 'det', 3600, 14, 0, true, 1781521200);
INSERT INTO public.hours VALUES (4, 1781517600, 'listening', 'mic', 'det', 3600, 15, 0, true, 1781521200);
INSERT INTO public.hours VALUES (5, 1780394400, 'listening', 'mic', 'det', 3600, 2, 0, true, 1780830000);
INSERT INTO public.hours VALUES (5, 1780480800, 'listening', 'mic', 'det', 3600, 3, 0, true, 1780830000);
INSERT INTO public.hours VALUES (5, 1780567200, 'listening', 'mic', 'det', 3600, 4, 0, true, 1780830000);
INSERT INTO public.hours VALUES (5, 1780653600, 'listening', 'mic', 'det', 3600, 5, 0, true, 1780830000);
INSERT INTO public.hours VALUES (5, 1780740000, 'listening', 'mic', 'det', 3600, 6, 0, true, 1780830000);
INSERT INTO public.hours VALUES (5, 1780826400, 'listening', 'mic', 'det', 3600, 7, 0, true, 1780830000);
INSERT INTO public.hours VALUES (6, 1780912800, 'listening', 'mic', 'det', 3600, 8, 0, true, 1781521200);
INSERT INTO public.hours VALUES (6, 1780999200, 'listening', 'mic', 'det', 3600, 9, 0, true, 1781521200);
INSERT INTO public.hours VALUES (6, 1781085600, 'listening', 'mic', 'det', 3600, 10, 0, true, 1781521200);
INSERT INTO public.hours VALUES (6, 1781172000, 'listening', 'mic', 'det', 3600, 11, 0, true, 1781521200);
INSERT INTO public.hours VALUES (6, 1781258400, 'listening', 'mic', 'det', 3600, 12, 0, true, 1781521200);
INSERT INTO public.hours VALUES (6, 1781344800, 'listening', 'mic', 'det', 3600, 13, 0, true, 1781521200);
INSERT INTO public.hours VALUES (6, 1781431200, 'listening', 'mic', 'det', 3600, 14, 0, true, 1781521200);
INSERT INTO public.hours VALUES (6, 1781517600, 'listening', 'mic', 'det', 3600, 15, 0, true, 1781521200);
INSERT INTO public.hours VALUES (7, 1780394400, 'listening', 'mic', 'det', 3600, 2, 0, true, 1781521200);
INSERT INTO public.hours VALUES (7, 1780480800, 'listening', 'mic', 'det', 3600, 3, 0, true, 1781521200);
INSERT INTO public.hours VALUES (7, 1780567200, 'listening', 'mic', 'det', 3600, 4, 0, true, 1781521200);
INSERT INTO public.hours VALUES (7, 1780653600, 'listening', 'mic', 'det', 3600, 5, 0, true, 1781521200);
INSERT INTO public.hours VALUES (7, 1780740000, 'listening', 'mic', 'det', 3600, 6, 0, true, 1781521200);
INSERT INTO public.hours VALUES (7, 1780826400, 'listening', 'mic', 'det', 3600, 7, 0, true, 1781521200);
INSERT INTO public.hours VALUES (7, 1780912800, 'listening', 'mic', 'det', 3600, 8, 0, true, 1781521200);
INSERT INTO public.hours VALUES (7, 1780999200, 'listening', 'mic', 'det', 3600, 9, 0, true, 1781521200);
INSERT INTO public.hours VALUES (7, 1781085600, 'listening', 'mic', 'det', 3600, 10, 0, true, 1781521200);
INSERT INTO public.hours VALUES (7, 1781172000, 'listening', 'mic', 'det', 3600, 11, 0, true, 1781521200);
INSERT INTO public.hours VALUES (7, 1781258400, 'listening', 'mic', 'det', 3600, 12, 0, true, 1781521200);
INSERT INTO public.hours VALUES (7, 1781344800, 'listening', 'mic', 'det', 3600, 13, 0, true, 1781521200);
INSERT INTO public.hours VALUES (7, 1781431200, 'listening', 'mic', 'det', 3600, 14, 0, true, 1781521200);
INSERT INTO public.hours VALUES (7, 1781517600, 'listening', 'mic', 'det', 3600, 15, 0, true, 1781521200);
INSERT INTO public.hours VALUES (8, 1780394400, 'listening', 'mic', 'det', 3600, 2, 0, true, 1780743600);
INSERT INTO public.hours VALUES (8, 1780480800, 'listening', 'mic', 'det', 3600, 3, 0, true, 1780743600);
INSERT INTO public.hours VALUES (8, 1780567200, 'listening', 'mic', 'det', 3600, 4, 0, true, 1780743600);
INSERT INTO public.hours VALUES (8, 1780653600, 'listening', 'mic', 'det', 3600, 5, 0, true, 1780743600);
INSERT INTO public.hours VALUES (8, 1780740000, 'listening', 'mic', 'det', 3600, 6, 0, true, 1780743600);
INSERT INTO public.hours VALUES (10, 1780394400, 'listening', 'mic', 'det', 3600, 2, 0, true, 1780398000);
INSERT INTO public.links VALUES ('kiosk', 'visitor', '005724');
INSERT INTO public.links VALUES ('couple', 'bob', 'B');
INSERT INTO public.links VALUES ('couple', 'spouse', '');
INSERT INTO public.links VALUES ('reused', 'ivy', 'I');
INSERT INTO public.models VALUES (1, 'site-1', 'laugh', 'site', 'real', 0.5, '{"auc":0.86,"sensitivity":0.83,"specificity":0.83}', '[]', 'site', 'null');
INSERT INTO public.models VALUES (2, 'site-1', 'laugh', 'site', 'real', 0.5, '{"auc":0.86,"sensitivity":0.83,"specificity":0.83}', '[]', 'site', 'null');
INSERT INTO public.models VALUES (3, 'site-1', 'laugh', 'site', 'real', 0.5, '{"auc":0.86,"sensitivity":0.83,"specificity":0.83}', '[]', 'site', 'null');
INSERT INTO public.models VALUES (4, 'site-1', 'laugh', 'site', 'real', 0.5, '{"auc":0.86,"sensitivity":0.83,"specificity":0.83}', '[]', 'site', 'null');
INSERT INTO public.models VALUES (5, 'site-1', 'laugh', 'site', 'real', 0.5, '{"auc":0.86,"sensitivity":0.83,"specificity":0.83}', '[]', 'site', 'null');
INSERT INTO public.models VALUES (6, 'site-1', 'laugh', 'site', 'real', 0.5, '{"auc":0.86,"sensitivity":0.83,"specificity":0.83}', '[]', 'site', 'null');
INSERT INTO public.models VALUES (7, 'site-1', 'laugh', 'site', 'real', 0.5, '{"auc":0.86,"sensitivity":0.83,"specificity":0.83}', '[]', 'site', 'null');
INSERT INTO public.models VALUES (8, 'site-1', 'laugh', 'site', 'real', 0.5, '{"auc":0.86,"sensitivity":0.83,"specificity":0.83}', '[]', 'site', 'null');
INSERT INTO public.models VALUES (9, 'site-1', 'laugh', 'site', 'real', 0.5, '{"auc":0.86,"sensitivity":0.83,"specificity":0.83}', '[]', 'site', 'null');
INSERT INTO public.models VALUES (10, 'site-1', 'laugh', 'site', 'real', 0.5, '{"auc":0.86,"sensitivity":0.83,"specificity":0.83}', '[]', 'site', 'null');
INSERT INTO public.models VALUES (11, 'site-1', 'laugh', 'site', 'real', 0.5, '{"auc":0.86,"sensitivity":0.83,"specificity":0.83}', '[]', 'site', 'null');
INSERT INTO public.overviews VALUES ('kiosk', 1, 1, 1781524800, '{"name":"kiosk","status":"silent","findings":["No word from the device for 13 days, since 2 Jun 2026."],"notes":[],"last_word":"2026-06-02","hours_a_day":null,"rate":null,"people":["visitor"],"last_check":"2026-06-02","has_laugh_model":false,"simulated":false,"flags":[{"kind":"silent","subject":"","series":"","onset":"2026-06-02","reason":"No word from the device for 13 days, since 2 Jun 2026."}],"period":["2026-05-18","2026-06-14"],"rates":[[739769,2.0]],"residents":[]}');
INSERT INTO public.overviews VALUES ('not-erased', 3, 3, 1781524800, '{"name":"not-erased","status":"attention","findings":["Not running for 138 h of the last week, since 9 Jun 2026."],"notes":[],"last_word":"2026-06-15","hours_a_day":1.0,"rate":11.5,"people":["gus"],"last_check":"2026-06-12","has_laugh_model":false,"simulated":false,"flags":[{"kind":"not_running","subject":"","series":"","onset":"2026-06-09","reason":"Not running for 138 h of the last week, since 9 Jun 2026."}],"period":["2026-05-18","2026-06-14"],"rates":[[739776,9.0],[739777,10.0],[739778,11.0],[739779,12.0],[739780,13.0],[739781,14.0]],"residents":[]}');
INSERT INTO public.overviews VALUES ('patient/F', 2, 2, 1781524800, '{"name":"not-erased","status":"unknown","findings":[],"notes":["Its baseline, which takes four weeks of listening, is not complete."],"last_word":"2026-06-08","hours_a_day":1.0,"rate":4.5,"people":["F"],"last_check":"2026-06-03","has_laugh_model":false,"simulated":false,"flags":[],"period":["2026-05-18","2026-06-14"],"rates":[[739769,2.0],[739770,3.0],[739771,4.0],[739772,5.0],[739773,6.0],[739774,7.0],[739775,8.0]],"residents":[]}');
INSERT INTO public.overviews VALUES ('retired', 3, 3, 1781524800, NULL);
INSERT INTO public.overviews VALUES ('alone', 4, 4, 1781524800, '{"name":"alone","status":"attention","findings":["Not running for 148 h of the last week, since 2 Jun 2026.","Sustained vowel (0.90 from 2 checks of 6 takes, 95% interval 0.90 to 0.90): the latest screening scores are positive, at a cut-off of 0.50, since 2 Jun 2026."],"notes":[],"last_word":"2026-06-15","hours_a_day":1.0,"rate":8.0,"people":["ann"],"last_check":"2026-06-09","has_laugh_model":false,"simulated":false,"flags":[{"kind":"not_running","subject":"","series":"","onset":"2026-06-02","reason":"Not running for 148 h of the last week, since 2 Jun 2026."},{"kind":"positive_score","subject":"ann","series":"vowel/ann/vowel/mic//site-1///","onset":"2026-06-02","reason":"Sustained vowel (0.90 from 2 checks of 6 takes, 95% interval 0.90 to 0.90): the latest screening scores are positive, at a cut-off of 0.50, since 2 Jun 2026."}],"period":["2026-05-18","2026-06-14"],"rates":[[739769,2.0],[739770,3.0],[739771,4.0],[739772,5.0],[739773,6.0],[739774,7.0],[739775,8.0],[739776,9.0],[739777,10.0],[739778,11.0],[739779,12.0],[739780,13.0],[739781,14.0]],"residents":[]}');
INSERT INTO public.overviews VALUES ('patient/A', 2, 2, 1781524800, '{"name":"alone","status":"attention","findings":["Not running for 148 h of the last week, since 2 Jun 2026.","Sustained vowel (0.90 from 2 checks of 6 takes, 95% interval 0.90 to 0.90): the latest screening scores are positive, at a cut-off of 0.50, since 2 Jun 2026."],"notes":[],"last_word":"2026-06-15","hours_a_day":1.0,"rate":8.0,"people":["A"],"last_check":"2026-06-09","has_laugh_model":false,"simulated":false,"flags":[{"kind":"not_running","subject":"","series":"","onset":"2026-06-02","reason":"Not running for 148 h of the last week, since 2 Jun 2026."},{"kind":"positive_score","subject":"A","series":"vowel/A/vowel/mic of alone//site-1///","onset":"2026-06-02","reason":"Sustained vowel (0.90 from 2 checks of 6 takes, 95% interval 0.90 to 0.90): the latest screening scores are positive, at a cut-off of 0.50, since 2 Jun 2026."}],"period":["2026-05-18","2026-06-14"],"rates":[[739769,2.0],[739770,3.0],[739771,4.0],[739772,5.0],[739773,6.0],[739774,7.0],[739775,8.0],[739776,9.0],[739777,10.0],[739778,11.0],[739779,12.0],[739780,13.0],[739781,14.0]],"residents":[]}');
INSERT INTO public.overviews VALUES ('couple', 4, 4, 1781524800, '{"name":"couple","status":"attention","findings":["Not running for 148 h of the last week, since 2 Jun 2026."],"notes":[],"last_word":"2026-06-15","hours_a_day":1.0,"rate":8.0,"people":["bob","spouse"],"last_check":"2026-06-04","has_laugh_model":false,"simulated":false,"flags":[{"kind":"not_running","subject":"","series":"","onset":"2026-06-02","reason":"Not running for 148 h of the last week, since 2 Jun 2026."}],"period":["2026-05-18","2026-06-14"],"rates":[[739769,2.0],[739770,3.0],[739771,4.0],[739772,5.0],[739773,6.0],[739774,7.0],[739775,8.0],[739776,9.0],[739777,10.0],[739778,11.0],[739779,12.0],[739780,13.0],[739781,14.0]],"residents":[]}');
INSERT INTO public.overviews VALUES ('patient/B', 3, 3, 1781524800, '{"name":"couple","status":"attention","findings":["Not running for 148 h of the last week, since 2 Jun 2026."],"notes":[],"last_word":"2026-06-15","hours_a_day":1.0,"rate":8.0,"people":["B"],"last_check":"2026-06-03","has_laugh_model":false,"simulated":false,"flags":[{"kind":"not_running","subject":"","series":"","onset":"2026-06-02","reason":"Not running for 148 h of the last week, since 2 Jun 2026."}],"period":["2026-05-18","2026-06-14"],"rates":[[739769,2.0],[739770,3.0],[739771,4.0],[739772,5.0],[739773,6.0],[739774,7.0],[739775,8.0],[739776,9.0],[739777,10.0],[739778,11.0],[739779,12.0],[739780,13.0],[739781,14.0]],"residents":[]}');
INSERT INTO public.overviews VALUES ('erased', 4, 4, 1781524800, '{"name":"erased","status":"attention","findings":["Not running for 138 h of the last week, since 9 Jun 2026."],"notes":[],"last_word":"2026-06-15","hours_a_day":1.0,"rate":11.5,"people":["eve"],"last_check":"2026-06-12","has_laugh_model":false,"simulated":false,"flags":[{"kind":"not_running","subject":"","series":"","onset":"2026-06-09","reason":"Not running for 138 h of the last week, since 9 Jun 2026."}],"period":["2026-05-18","2026-06-14"],"rates":[[739776,9.0],[739777,10.0],[739778,11.0],[739779,12.0],[739780,13.0],[739781,14.0]],"residents":[]}');
INSERT INTO public.overviews VALUES ('patient/D', 2, 2, 1781524800, '{"name":"erased","status":"unknown","findings":[],"notes":["Its baseline, which takes four weeks of listening, is not complete."],"last_word":"2026-06-08","hours_a_day":1.0,"rate":4.5,"people":["D"],"last_check":"2026-06-03","has_laugh_model":false,"simulated":false,"flags":[],"period":["2026-05-18","2026-06-14"],"rates":[[739769,2.0],[739770,3.0],[739771,4.0],[739772,5.0],[739773,6.0],[739774,7.0],[739775,8.0]],"residents":[]}');
INSERT INTO public.overviews VALUES ('patient/E', 1, 1, 1781524800, '{"name":"erased","status":"attention","findings":["Not running for 138 h of the last week, since 9 Jun 2026."],"notes":[],"last_word":"2026-06-15","hours_a_day":1.0,"rate":11.5,"people":["E"],"last_check":"2026-06-12","has_laugh_model":false,"simulated":false,"flags":[{"kind":"not_running","subject":"","series":"","onset":"2026-06-09","reason":"Not running for 138 h of the last week, since 9 Jun 2026."}],"period":["2026-05-18","2026-06-14"],"rates":[[739776,9.0],[739777,10.0],[739778,11.0],[739779,12.0],[739780,13.0],[739781,14.0]],"residents":[]}');
INSERT INTO public.overviews VALUES ('patient/G', 1, 1, 1781524800, '{"name":"not-erased","status":"attention","findings":["Not running for 138 h of the last week, since 9 Jun 2026."],"notes":[],"last_word":"2026-06-15","hours_a_day":1.0,"rate":11.5,"people":["G"],"last_check":"2026-06-12","has_laugh_model":false,"simulated":false,"flags":[{"kind":"not_running","subject":"","series":"","onset":"2026-06-09","reason":"Not running for 138 h of the last week, since 9 Jun 2026."}],"period":["2026-05-18","2026-06-14"],"rates":[[739776,9.0],[739777,10.0],[739778,11.0],[739779,12.0],[739780,13.0],[739781,14.0]],"residents":[]}');
INSERT INTO public.overviews VALUES ('patient/H', 2, 2, 1781524800, '{"name":"retired","status":"unknown","findings":[],"notes":["Its baseline, which takes four weeks of listening, is not complete."],"last_word":"2026-06-06","hours_a_day":1.0,"rate":3.5,"people":["H"],"last_check":"2026-06-03","has_laugh_model":false,"simulated":false,"flags":[],"period":["2026-05-18","2026-06-14"],"rates":[[739769,2.0],[739770,3.0],[739771,4.0],[739772,5.0],[739773,6.0]],"residents":[]}');
INSERT INTO public.overviews VALUES ('reused', 4, 4, 1781524800, NULL);
INSERT INTO public.overviews VALUES ('patient/I', 2, 2, 1781524800, NULL);
INSERT INTO public.overviews VALUES ('unheard', 1, 1, 1781524800, NULL);
INSERT INTO public.overviews VALUES ('patient/J', 1, 1, 1781524800, NULL);
INSERT INTO public.overviews VALUES ('unsure', 2, 2, 1781524800, '{"name":"unsure","status":"attention","findings":["Not running for 148 h of the last week, since 2 Jun 2026."],"notes":[],"last_word":"2026-06-15","hours_a_day":1.0,"rate":8.0,"people":["one","other"],"last_check":"2026-06-04","has_laugh_model":false,"simulated":false,"flags":[{"kind":"not_running","subject":"","series":"","onset":"2026-06-02","reason":"Not running for 148 h of the last week, since 2 Jun 2026."}],"period":["2026-05-18","2026-06-14"],"rates":[[739769,2.0],[739770,3.0],[739771,4.0],[739772,5.0],[739773,6.0],[739774,7.0],[739775,8.0],[739776,9.0],[739777,10.0],[739778,11.0],[739779,12.0],[739780,13.0],[739781,14.0]],"residents":[]}');
INSERT INTO public.overviews VALUES ('patient/C', 1, 1, 1781524800, '{"name":"unsure","status":"attention","findings":["Not running for 148 h of the last week, since 2 Jun 2026."],"notes":[],"last_word":"2026-06-15","hours_a_day":1.0,"rate":8.0,"people":[],"last_check":null,"has_laugh_model":false,"simulated":false,"flags":[{"kind":"not_running","subject":"","series":"","onset":"2026-06-02","reason":"Not running for 148 h of the last week, since 2 Jun 2026."}],"period":["2026-05-18","2026-06-14"],"rates":[[739769,2.0],[739770,3.0],[739771,4.0],[739772,5.0],[739773,6.0],[739774,7.0],[739775,8.0],[739776,9.0],[739777,10.0],[739778,11.0],[739779,12.0],[739780,13.0],[739781,14.0]],"residents":[]}');
INSERT INTO public.overviews VALUES ('patient/005724', 1, 1, 1781524800, '{"name":"kiosk","status":"unknown","findings":[],"notes":["It has not listened to the room lately."],"last_word":"2026-06-02","hours_a_day":null,"rate":null,"people":["005724"],"last_check":"2026-06-02","has_laugh_model":false,"simulated":false,"flags":[],"period":["2026-05-18","2026-06-14"],"rates":[],"residents":[]}');
INSERT INTO public.patients VALUES ('005724', NULL, NULL, NULL, NULL, 0, '005724');
INSERT INTO public.patients VALUES ('A', NULL, NULL, 'pd', NULL, 0, 'a');
INSERT INTO public.patients VALUES ('B', NULL, NULL, 'pd', NULL, 0, 'b');
INSERT INTO public.patients VALUES ('C', NULL, NULL, 'pd', NULL, 0, 'c');
INSERT INTO public.patients VALUES ('D', NULL, NULL, 'pd', NULL, 0, 'd');
INSERT INTO public.patients VALUES ('E', NULL, NULL, 'pd', NULL, 0, 'e');
INSERT INTO public.patients VALUES ('F', NULL, NULL, 'pd', NULL, 0, 'f');
INSERT INTO public.patients VALUES ('G', NULL, NULL, 'pd', NULL, 0, 'g');
INSERT INTO public.patients VALUES ('H', NULL, NULL, 'pd', NULL, 0, 'h');
INSERT INTO public.patients VALUES ('J', NULL, NULL, 'pd', NULL, 0, 'j');
INSERT INTO public.patients VALUES ('I', NULL, NULL, NULL, NULL, 1780826400, 'i');
INSERT INTO public.ratings VALUES ('A', '2026-06-03', 31);
INSERT INTO public.stores VALUES (1, 'alone', 's-alone', false, '{"store":"s-alone","name":"alone","at":1781521200.0,"clock_trusted":true,"time_zone":"UTC","first_heard":1780308000.0,"reason":"listening","problems":0,"has_laugh_model":false,"backlog":0,"simulated":false,"machine":"one","version":"","models":{},"rollouts":{"serial":0,"outcomes":{},"untrusted":false}}', NULL);
INSERT INTO public.stores VALUES (2, 'alone', 's-other-home', false, '{"store":"s-other-home","name":"alone","at":1781521200.0,"clock_trusted":true,"time_zone":"UTC","first_heard":1781085600.0,"reason":"listening","problems":0,"has_laugh_model":false,"backlog":0,"simulated":false,"machine":"two","version":"","models":{},"rollouts":{"serial":0,"outcomes":{},"untrusted":false}}', NULL);
INSERT INTO public.stores VALUES (3, 'couple', 's-couple', false, '{"store":"s-couple","name":"couple","at":1781521200.0,"clock_trusted":true,"time_zone":"UTC","first_heard":1780394400.0,"reason":"listening","problems":0,"has_laugh_model":false,"backlog":0,"simulated":false,"machine":"one","version":"","models":{},"rollouts":{"serial":0,"outcomes":{},"untrusted":false}}', NULL);
INSERT INTO public.stores VALUES (4, 'unsure', 's-unsure', false, '{"store":"s-unsure","name":"unsure","at":1781521200.0,"clock_trusted":true,"time_zone":"UTC","first_heard":1780394400.0,"reason":"listening","problems":0,"has_laugh_model":false,"backlog":0,"simulated":false,"machine":"one","version":"","models":{},"rollouts":{"serial":0,"outcomes":{},"untrusted":false}}', NULL);
INSERT INTO public.stores VALUES (5, 'erased', 's-before', false, '{"store":"s-before","name":"erased","at":1780830000.0,"clock_trusted":true,"time_zone":"UTC","first_heard":1780394400.0,"reason":"listening","problems":0,"has_laugh_model":false,"backlog":0,"simulated":false,"machine":"one","version":"","models":{},"rollouts":{"serial":0,"outcomes":{},"untrusted":false}}', NULL);
INSERT INTO public.stores VALUES (6, 'erased', 's-after', false, '{"store":"s-after","name":"erased","at":1781521200.0,"clock_trusted":true,"time_zone":"UTC","first_heard":1780912800.0,"reason":"listening","problems":0,"has_laugh_model":false,"backlog":0,"simulated":false,"machine":"one","version":"","models":{},"rollouts":{"serial":0,"outcomes":{},"untrusted":false}}', NULL);
INSERT INTO public.stores VALUES (7, 'not-erased', 's-both', false, '{"store":"s-both","name":"not-erased","at":1781521200.0,"clock_trusted":true,"time_zone":"UTC","first_heard":1780394400.0,"reason":"listening","problems":0,"has_laugh_model":false,"backlog":0,"simulated":false,"machine":"one","version":"","models":{},"rollouts":{"serial":0,"outcomes":{},"untrusted":false}}', NULL);
INSERT INTO public.stores VALUES (8, 'retired', 's-retired', false, '{"store":"s-retired","name":"retired","at":1780743600.0,"clock_trusted":true,"time_zone":"UTC","first_heard":1780394400.0,"reason":"listening","problems":0,"has_laugh_model":false,"backlog":0,"simulated":false,"machine":"one","version":"","models":{},"rollouts":{"serial":0,"outcomes":{},"untrusted":false}}', NULL);
INSERT INTO public.stores VALUES (9, 'reused', 's-withdrawn', false, '{"store":"s-withdrawn","name":"reused","at":1780830000.0,"clock_trusted":true,"time_zone":"UTC","first_heard":1780394400.0,"reason":"listening","problems":0,"has_laugh_model":false,"backlog":0,"simulated":false,"machine":"one","version":"","models":{},"rollouts":{"serial":0,"outcomes":{},"untrusted":false}}', NULL);
INSERT INTO public.stores VALUES (10, 'kiosk', 's-kiosk', false, '{"store":"s-kiosk","name":"kiosk","at":1780398000.0,"clock_trusted":true,"time_zone":"UTC","first_heard":1780394400.0,"reason":"listening","problems":0,"has_laugh_model":false,"backlog":0,"simulated":false,"machine":"one","version":"","models":{},"rollouts":{"serial":0,"outcomes":{},"untrusted":false}}', NULL);
INSERT INTO public.stores VALUES (11, 'reused', 's-reused', false, '{"store":"s-reused","name":"reused","at":1781521200.0,"clock_trusted":true,"time_zone":"UTC","first_heard":1781085600.0,"reason":"listening","problems":0,"has_laugh_model":false,"backlog":0,"simulated":false,"machine":"one","version":"","models":{},"rollouts":{"serial":0,"outcomes":{},"untrusted":false}}', NULL);
INSERT INTO public.withdrawals VALUES ('ivy', 'all', 'reused', false, 1780826400);
SELECT pg_catalog.setval('public.audit_id_seq', 28, true);
SELECT pg_catalog.setval('public.rollouts_id_seq', 1, false);
SELECT pg_catalog.setval('public.stores_id_seq', 11, true);
ALTER TABLE ONLY public.abstentions
    ADD CONSTRAINT abstentions_pkey PRIMARY KEY (store, day, source, microphone, detector, model, kind, subject, reason);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.assignments
    ADD CONSTRAINT assignments_pkey PRIMARY KEY (device, first_day);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.bundles
    ADD CONSTRAINT bundles_pkey PRIMARY KEY (bundle, part);
ALTER TABLE ONLY public.checks
    ADD CONSTRAINT checks_pkey PRIMARY KEY (store, id);
ALTER TABLE ONLY public.clinic
    ADD CONSTRAINT clinic_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.days
    ADD CONSTRAINT days_pkey PRIMARY KEY (store, day, source, microphone, detector, model, kind, subject, measure);
ALTER TABLE ONLY public.discards
    ADD CONSTRAINT discards_pkey PRIMARY KEY (visit);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (store, hour, kind, subject, microphone, detector);
ALTER TABLE ONLY public.flags
    ADD CONSTRAINT flags_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hours
    ADD CONSTRAINT hours_pkey PRIMARY KEY (store, hour, reason, microphone, detector);
ALTER TABLE ONLY public.links
    ADD CONSTRAINT links_pkey PRIMARY KEY (device, pseudonym);
ALTER TABLE ONLY public.models
    ADD CONSTRAINT models_pkey PRIMARY KEY (store, id);
ALTER TABLE ONLY public.overviews
    ADD CONSTRAINT overviews_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.patients
    ADD CONSTRAINT patients_pkey PRIMARY KEY (code);
ALTER TABLE ONLY public.plans
    ADD CONSTRAINT plans_pkey PRIMARY KEY (device);
ALTER TABLE ONLY public.ratings
    ADD CONSTRAINT ratings_pkey PRIMARY KEY (patient, day);
ALTER TABLE ONLY public.refusals
    ADD CONSTRAINT refusals_pkey PRIMARY KEY (device, fault);
ALTER TABLE ONLY public.replays
    ADD CONSTRAINT replays_pkey PRIMARY KEY (store, day, detector);
ALTER TABLE ONLY public.rollout_devices
    ADD CONSTRAINT rollout_devices_pkey PRIMARY KEY (device, rollout);
ALTER TABLE ONLY public.rollouts
    ADD CONSTRAINT rollouts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.stores
    ADD CONSTRAINT stores_device_store_id_key UNIQUE (device, store_id);
ALTER TABLE ONLY public.stores
    ADD CONSTRAINT stores_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.study_events
    ADD CONSTRAINT study_events_pkey PRIMARY KEY (store, check_id, number);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.withdrawals
    ADD CONSTRAINT withdrawals_pkey PRIMARY KEY (pseudonym, scope, device, by_file);
CREATE INDEX checks_by_person ON public.checks USING btree (pseudonym);
CREATE INDEX ix_audit_flag ON public.audit USING btree (flag);
CREATE INDEX ix_audit_patient ON public.audit USING btree (patient);
CREATE INDEX ix_stores_store_id ON public.stores USING btree (store_id);
CREATE UNIQUE INDEX patients_in_any_case ON public.patients USING btree (folded);
