-- Format 1, as Rondo wrote it, with a task in each state and three locks. The times were then moved
-- ten years back, and the end of the lock "held" a hundred years on. See format.c.
CREATE TABLE public.rondo_format (
    version integer NOT NULL
);
CREATE TABLE public.rondo_lock (
    name character varying(64) NOT NULL,
    owner character varying(255) DEFAULT ''::character varying NOT NULL,
    fence bigint DEFAULT 0 NOT NULL,
    last_occurrence bigint DEFAULT 0 NOT NULL,
    running_until bigint DEFAULT 0 NOT NULL
);
CREATE TABLE public.rondo_task (
    id bigint NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    state smallint DEFAULT 0 NOT NULL,
    run_at bigint NOT NULL,
    owner bigint,
    attempts integer DEFAULT 0 NOT NULL,
    crashes integer DEFAULT 0 NOT NULL,
    put_at bigint NOT NULL,
    key bytea,
    error bytea,
    context bytea NOT NULL,
    payload bytea NOT NULL
);
ALTER TABLE public.rondo_task ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.rondo_task_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.shedlock (
    name character varying(64) NOT NULL,
    lock_until timestamp without time zone NOT NULL,
    locked_at timestamp without time zone NOT NULL,
    locked_by character varying(255) NOT NULL
);
INSERT INTO public.rondo_format VALUES (1);
INSERT INTO public.rondo_lock VALUES ('free', '', 1799061327903409, 0, 0);
INSERT INTO public.rondo_lock VALUES ('held', 'ADDED:2027-01-04T11:15:28Z@vm:318fd87462eb3c8146b439ab8ff18595', 1799061328844175, 0, 0);
INSERT INTO public.rondo_lock VALUES ('job', '', 1799061327900358, 1483701327893902, 0);
INSERT INTO public.rondo_task OVERRIDING SYSTEM VALUE VALUES (1, 'mail', 2, 10707073364756863, NULL, 0, 0, 1483701327889486, '\x66696e6973686564', NULL, '\x', '\x');
INSERT INTO public.rondo_task OVERRIDING SYSTEM VALUE VALUES (2, 'mail', 3, 1483701327902088, NULL, 1, 0, 1483701327890757, '\x6661696c6564', '\x746865206d61696c626f782069732066756c6c', '\x747261636500c3a900', '\x0100000000ff27');
INSERT INTO public.rondo_task OVERRIDING SYSTEM VALUE VALUES (3, 'mail', 0, 1483704852820442, NULL, 1, 0, 1483701327891140, NULL, '\x747279206c61746572', '\x747261636500c3a900', '\x0200000000ff27');
INSERT INTO public.rondo_task OVERRIDING SYSTEM VALUE VALUES (5, 'mail', 0, 1483701328709755, 8294887995200249486, 0, 0, 1483701328602715, NULL, NULL, '\x747261636500c3a900', '\x0400000000ff27');
INSERT INTO public.rondo_task OVERRIDING SYSTEM VALUE VALUES (4, 'mail', 1, 1483701328712400, 8294887995200249486, 0, 2, 1483701328123449, NULL, NULL, '\x747261636500c3a900', '\x0300000000ff27');
INSERT INTO public.rondo_task OVERRIDING SYSTEM VALUE VALUES (6, 'mail', 0, 4637301328840918, NULL, 0, 0, 1483701328840918, '\x64656c61796564', NULL, '\x747261636500c3a900', '\x0500000000ff27');
INSERT INTO public.rondo_task OVERRIDING SYSTEM VALUE VALUES (7, 'mail', 0, 1483701328841938, NULL, 0, 0, 1483701328841938, NULL, NULL, '\x747261636500c3a900', '\x0600000000ff27');
INSERT INTO public.shedlock VALUES ('job', '2017-01-04 11:15:27.901486', '2017-01-04 11:15:27.900358', 'ADDED:2027-01-04T11:15:27Z@vm:1fa08e82fa13ce9e6f997dfe9fb7c864');
INSERT INTO public.shedlock VALUES ('free', '2017-01-04 11:15:27.90856', '2017-01-04 11:15:27.903409', 'ADDED:2027-01-04T11:15:27Z@vm:74e72eeb7718b33290bcf7a26a8a76fb');
INSERT INTO public.shedlock VALUES ('held', '2127-01-04 11:15:58.844175', '2017-01-04 11:15:28.844175', 'ADDED:2027-01-04T11:15:28Z@vm:318fd87462eb3c8146b439ab8ff18595');
SELECT pg_catalog.setval('public.rondo_task_id_seq', 7, true);
ALTER TABLE ONLY public.rondo_format
    ADD CONSTRAINT rondo_format_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.rondo_lock
    ADD CONSTRAINT rondo_lock_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.rondo_task
    ADD CONSTRAINT rondo_task_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.shedlock
    ADD CONSTRAINT shedlock_pkey PRIMARY KEY (name);
CREATE INDEX rondo_task_due ON public.rondo_task USING btree (kind, state, run_at);
CREATE INDEX rondo_task_failed ON public.rondo_task USING btree (id) WHERE (state = 3);
CREATE UNIQUE INDEX rondo_task_key ON public.rondo_task USING btree (kind, key) WHERE (key IS NOT NULL);
