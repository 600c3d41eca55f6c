SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
CREATE EXTENSION IF NOT EXISTS vector WITH SCHEMA public;
CREATE TYPE public.procrastinate_job_event_type AS ENUM (
    'deferred',
    'started',
    'deferred_for_retry',
    'failed',
    'succeeded',
    'cancelled',
    'abort_requested',
    'aborted',
    'scheduled',
    'retried'
);
CREATE TYPE public.procrastinate_job_status AS ENUM (
    'todo',
    'doing',
    'succeeded',
    'failed',
    'cancelled',
    'aborting',
    'aborted'
);
CREATE TYPE public.procrastinate_job_to_defer_v1 AS (
	queue_name character varying,
	task_name character varying,
	priority integer,
	lock text,
	queueing_lock text,
	args jsonb,
	scheduled_at timestamp with time zone
);
CREATE FUNCTION public.procrastinate_cancel_job_v1(job_id bigint, abort boolean, delete_job boolean) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
BEGIN
    IF delete_job THEN
        DELETE FROM procrastinate_jobs
        WHERE id = job_id AND status = 'todo'
        RETURNING id INTO _job_id;
    END IF;
    IF _job_id IS NULL THEN
        IF abort THEN
            UPDATE procrastinate_jobs
            SET abort_requested = true,
                status = CASE status
                    WHEN 'todo' THEN 'cancelled'::procrastinate_job_status ELSE status
                END
            WHERE id = job_id AND status IN ('todo', 'doing')
            RETURNING id INTO _job_id;
        ELSE
            UPDATE procrastinate_jobs
            SET status = 'cancelled'::procrastinate_job_status
            WHERE id = job_id AND status = 'todo'
            RETURNING id INTO _job_id;
        END IF;
    END IF;
    RETURN _job_id;
END;
$$;
CREATE FUNCTION public.procrastinate_defer_jobs_v1(jobs public.procrastinate_job_to_defer_v1[]) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
DECLARE
    job_ids bigint[];
BEGIN
    WITH inserted_jobs AS (
        INSERT INTO procrastinate_jobs (queue_name, task_name, priority, lock, queueing_lock, args, scheduled_at)
        SELECT (job).queue_name,
               (job).task_name,
               (job).priority,
               (job).lock,
               (job).queueing_lock,
               (job).args,
               (job).scheduled_at
        FROM unnest(jobs) AS job
        RETURNING id
    )
    SELECT array_agg(id) FROM inserted_jobs INTO job_ids;

    RETURN job_ids;
END;
$$;
CREATE FUNCTION public.procrastinate_defer_periodic_job_v2(_queue_name character varying, _lock character varying, _queueing_lock character varying, _task_name character varying, _priority integer, _periodic_id character varying, _defer_timestamp bigint, _args jsonb) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
	_job_id bigint;
	_defer_id bigint;
BEGIN
    INSERT
        INTO procrastinate_periodic_defers (task_name, periodic_id, defer_timestamp)
        VALUES (_task_name, _periodic_id, _defer_timestamp)
        ON CONFLICT DO NOTHING
        RETURNING id into _defer_id;

    IF _defer_id IS NULL THEN
        RETURN NULL;
    END IF;

    UPDATE procrastinate_periodic_defers
        SET job_id = (
            SELECT COALESCE((
                SELECT unnest(procrastinate_defer_jobs_v1(
                    ARRAY[
                        ROW(
                            _queue_name,
                            _task_name,
                            _priority,
                            _lock,
                            _queueing_lock,
                            _args,
                            NULL::timestamptz
                        )
                    ]::procrastinate_job_to_defer_v1[]
                ))
            ), NULL)
        )
        WHERE id = _defer_id
        RETURNING job_id INTO _job_id;

    DELETE
        FROM procrastinate_periodic_defers
        USING (
            SELECT id
            FROM procrastinate_periodic_defers
            WHERE procrastinate_periodic_defers.task_name = _task_name
            AND procrastinate_periodic_defers.periodic_id = _periodic_id
            AND procrastinate_periodic_defers.defer_timestamp < _defer_timestamp
            ORDER BY id
            FOR UPDATE
        ) to_delete
        WHERE procrastinate_periodic_defers.id = to_delete.id;

    RETURN _job_id;
END;
$$;
CREATE TABLE public.procrastinate_jobs (
    id bigint NOT NULL,
    queue_name character varying(128) NOT NULL,
    task_name character varying(128) NOT NULL,
    priority integer DEFAULT 0 NOT NULL,
    lock text,
    queueing_lock text,
    args jsonb DEFAULT '{}'::jsonb NOT NULL,
    status public.procrastinate_job_status DEFAULT 'todo'::public.procrastinate_job_status NOT NULL,
    scheduled_at timestamp with time zone,
    attempts integer DEFAULT 0 NOT NULL,
    abort_requested boolean DEFAULT false NOT NULL,
    worker_id bigint,
    CONSTRAINT check_not_todo_abort_requested CHECK ((NOT ((status = 'todo'::public.procrastinate_job_status) AND (abort_requested = true))))
);
CREATE FUNCTION public.procrastinate_fetch_job_v2(target_queue_names character varying[], p_worker_id bigint) RETURNS public.procrastinate_jobs
    LANGUAGE plpgsql
    AS $$
DECLARE
	found_jobs procrastinate_jobs;
BEGIN
    WITH candidate AS (
        SELECT jobs.*
            FROM procrastinate_jobs AS jobs
            WHERE
                -- reject the job if its lock has earlier or higher priority jobs
                NOT EXISTS (
                    SELECT 1
                        FROM procrastinate_jobs AS other_jobs
                        WHERE
                            jobs.lock IS NOT NULL
                            AND other_jobs.lock = jobs.lock
                            AND (
                                -- job with same lock is already running
                                other_jobs.status = 'doing'
                                OR
                                -- job with same lock is waiting and has higher priority (or same priority but was queued first)
                                (
                                    other_jobs.status = 'todo'
                                    AND (
                                        other_jobs.priority > jobs.priority
                                        OR (
                                        other_jobs.priority = jobs.priority
                                        AND other_jobs.id < jobs.id
                                        )
                                    )
                                )
                            )
                )
                AND jobs.status = 'todo'
                AND (target_queue_names IS NULL OR jobs.queue_name = ANY( target_queue_names ))
                AND (jobs.scheduled_at IS NULL OR jobs.scheduled_at <= now())
            ORDER BY jobs.priority DESC, jobs.id ASC LIMIT 1
            FOR UPDATE OF jobs SKIP LOCKED
    )
    UPDATE procrastinate_jobs
        SET status = 'doing', worker_id = p_worker_id
        FROM candidate
        WHERE procrastinate_jobs.id = candidate.id
        RETURNING procrastinate_jobs.* INTO found_jobs;

 RETURN found_jobs;
END;
$$;
CREATE FUNCTION public.procrastinate_finish_job_v1(job_id bigint, end_status public.procrastinate_job_status, delete_job boolean) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
BEGIN
    IF end_status NOT IN ('succeeded', 'failed', 'aborted') THEN
        RAISE 'End status should be either "succeeded", "failed" or "aborted" (job id: %)', job_id;
    END IF;
    IF delete_job THEN
        DELETE FROM procrastinate_jobs
        WHERE id = job_id AND status IN ('todo', 'doing')
        RETURNING id INTO _job_id;
    ELSE
        UPDATE procrastinate_jobs
        SET status = end_status,
            abort_requested = false,
            attempts = CASE status
                WHEN 'doing' THEN attempts + 1 ELSE attempts
            END
        WHERE id = job_id AND status IN ('todo', 'doing')
        RETURNING id INTO _job_id;
    END IF;
    IF _job_id IS NULL THEN
        RAISE 'Job was not found or not in "doing" or "todo" status (job id: %)', job_id;
    END IF;
END;
$$;
CREATE FUNCTION public.procrastinate_notify_queue_abort_job_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    payload TEXT;
BEGIN
    SELECT json_build_object('type', 'abort_job_requested', 'job_id', NEW.id)::text INTO payload;
	PERFORM pg_notify('procrastinate_queue_v1#' || NEW.queue_name, payload);
	PERFORM pg_notify('procrastinate_any_queue_v1', payload);
	RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_notify_queue_job_inserted_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    payload TEXT;
BEGIN
    SELECT json_build_object('type', 'job_inserted', 'job_id', NEW.id)::text INTO payload;
	PERFORM pg_notify('procrastinate_queue_v1#' || NEW.queue_name, payload);
	PERFORM pg_notify('procrastinate_any_queue_v1', payload);
	RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_prune_stalled_workers_v1(seconds_since_heartbeat double precision) RETURNS TABLE(worker_id bigint)
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN QUERY
    DELETE FROM procrastinate_workers
    WHERE last_heartbeat < NOW() - (seconds_since_heartbeat || 'SECOND')::INTERVAL
    RETURNING procrastinate_workers.id;
END;
$$;
CREATE FUNCTION public.procrastinate_register_worker_v1() RETURNS TABLE(worker_id bigint)
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN QUERY
    INSERT INTO procrastinate_workers DEFAULT VALUES
    RETURNING procrastinate_workers.id;
END;
$$;
CREATE FUNCTION public.procrastinate_retry_job_v1(job_id bigint, retry_at timestamp with time zone, new_priority integer, new_queue_name character varying, new_lock character varying) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
    _abort_requested boolean;
BEGIN
    SELECT abort_requested FROM procrastinate_jobs
    WHERE id = job_id AND status = 'doing'
    FOR UPDATE
    INTO _abort_requested;
    IF _abort_requested THEN
        UPDATE procrastinate_jobs
        SET status = 'failed'::procrastinate_job_status
        WHERE id = job_id AND status = 'doing'
        RETURNING id INTO _job_id;
    ELSE
        UPDATE procrastinate_jobs
        SET status = 'todo'::procrastinate_job_status,
            attempts = attempts + 1,
            scheduled_at = retry_at,
            priority = COALESCE(new_priority, priority),
            queue_name = COALESCE(new_queue_name, queue_name),
            lock = COALESCE(new_lock, lock)
        WHERE id = job_id AND status = 'doing'
        RETURNING id INTO _job_id;
    END IF;

    IF _job_id IS NULL THEN
        RAISE 'Job was not found or not in "doing" status (job id: %)', job_id;
    END IF;
END;
$$;
CREATE FUNCTION public.procrastinate_retry_job_v2(job_id bigint, retry_at timestamp with time zone, new_priority integer, new_queue_name character varying, new_lock character varying) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
    _abort_requested boolean;
    _current_status procrastinate_job_status;
BEGIN
    SELECT status, abort_requested FROM procrastinate_jobs
    WHERE id = job_id AND status IN ('doing', 'failed')
    FOR UPDATE
    INTO _current_status, _abort_requested;
    IF _current_status = 'doing' AND _abort_requested THEN
        UPDATE procrastinate_jobs
        SET status = 'failed'::procrastinate_job_status
        WHERE id = job_id AND status = 'doing'
        RETURNING id INTO _job_id;
    ELSE
        UPDATE procrastinate_jobs
        SET status = 'todo'::procrastinate_job_status,
            attempts = attempts + 1,
            scheduled_at = retry_at,
            priority = COALESCE(new_priority, priority),
            queue_name = COALESCE(new_queue_name, queue_name),
            lock = COALESCE(new_lock, lock)
        WHERE id = job_id AND status IN ('doing', 'failed')
        RETURNING id INTO _job_id;
    END IF;

    IF _job_id IS NULL THEN
        RAISE 'Job was not found or has an invalid status to retry (job id: %)', job_id;
    END IF;

END;
$$;
CREATE FUNCTION public.procrastinate_trigger_abort_requested_events_procedure_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO procrastinate_events(job_id, type)
        VALUES (NEW.id, 'abort_requested'::procrastinate_job_event_type);
    RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_trigger_function_scheduled_events_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO procrastinate_events(job_id, type, at)
        VALUES (NEW.id, 'scheduled'::procrastinate_job_event_type, NEW.scheduled_at);

	RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_trigger_function_status_events_insert_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO procrastinate_events(job_id, type)
        VALUES (NEW.id, 'deferred'::procrastinate_job_event_type);
	RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_trigger_function_status_events_update_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    WITH t AS (
        SELECT CASE
            WHEN OLD.status = 'todo'::procrastinate_job_status
                AND NEW.status = 'doing'::procrastinate_job_status
                THEN 'started'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'todo'::procrastinate_job_status
                THEN 'deferred_for_retry'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'failed'::procrastinate_job_status
                THEN 'failed'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'succeeded'::procrastinate_job_status
                THEN 'succeeded'::procrastinate_job_event_type
            WHEN OLD.status = 'todo'::procrastinate_job_status
                AND (
                    NEW.status = 'cancelled'::procrastinate_job_status
                    OR NEW.status = 'failed'::procrastinate_job_status
                    OR NEW.status = 'succeeded'::procrastinate_job_status
                )
                THEN 'cancelled'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'aborted'::procrastinate_job_status
                THEN 'aborted'::procrastinate_job_event_type
            WHEN OLD.status = 'failed'::procrastinate_job_status
                AND NEW.status = 'todo'::procrastinate_job_status
                THEN 'retried'::procrastinate_job_event_type
            ELSE NULL
        END as event_type
    )
    INSERT INTO procrastinate_events(job_id, type)
        SELECT NEW.id, t.event_type
        FROM t
        WHERE t.event_type IS NOT NULL;
	RETURN NEW;
END;
$$;
CREATE FUNCTION public.procrastinate_unlink_periodic_defers_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE procrastinate_periodic_defers
    SET job_id = NULL
    WHERE job_id = OLD.id;
    RETURN OLD;
END;
$$;
CREATE FUNCTION public.procrastinate_unregister_worker_v1(worker_id bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    DELETE FROM procrastinate_workers
    WHERE id = worker_id;
END;
$$;
CREATE FUNCTION public.procrastinate_update_heartbeat_v1(worker_id bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE procrastinate_workers
    SET last_heartbeat = NOW()
    WHERE id = worker_id;
END;
$$;
CREATE FUNCTION public.signed_bytes(packed bytea) RETURNS public.vector
    LANGUAGE sql IMMUTABLE STRICT
    RETURN (SELECT array_agg(((get_byte(signed_bytes.packed, at.at) # 128) - 128) ORDER BY at.at) AS array_agg FROM generate_series(0, (length(signed_bytes.packed) - 1)) at(at));
CREATE TABLE public.accounts (
    account text NOT NULL,
    person text NOT NULL,
    name text DEFAULT ''::text NOT NULL,
    paired boolean DEFAULT false NOT NULL,
    timezone text DEFAULT ''::text NOT NULL,
    language text DEFAULT ''::text NOT NULL,
    voice boolean DEFAULT false NOT NULL,
    link_code text DEFAULT ''::text NOT NULL,
    link_until double precision DEFAULT '0'::double precision NOT NULL
);
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.approvals (
    id text NOT NULL,
    key text NOT NULL,
    kind text NOT NULL,
    question text NOT NULL,
    created_at double precision NOT NULL,
    expires_at double precision NOT NULL,
    person text NOT NULL,
    for_owner boolean NOT NULL,
    conversation text NOT NULL,
    turn bigint,
    decision text NOT NULL,
    decided_by text NOT NULL
);
CREATE TABLE public.audit (
    id bigint NOT NULL,
    call text NOT NULL,
    at double precision NOT NULL,
    person text NOT NULL,
    conversation text NOT NULL,
    tool text NOT NULL,
    arguments text NOT NULL,
    decision text NOT NULL,
    outcome text NOT NULL
);
CREATE SEQUENCE public.audit_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.audit_id_seq OWNED BY public.audit.id;
CREATE TABLE public.chats (
    address text NOT NULL,
    last_id text NOT NULL,
    partner text NOT NULL,
    following double precision NOT NULL,
    bundle text NOT NULL,
    at double precision NOT NULL
);
CREATE TABLE public.contents (
    file text NOT NULL,
    part integer NOT NULL,
    data bytea NOT NULL
);
CREATE TABLE public.conversations (
    conversation text NOT NULL,
    scope text NOT NULL,
    epoch bigint DEFAULT '1'::bigint NOT NULL,
    state text DEFAULT '{}'::text NOT NULL,
    at double precision NOT NULL
);
CREATE TABLE public.events (
    id bigint NOT NULL,
    key text NOT NULL,
    hook text NOT NULL,
    at double precision NOT NULL,
    state text NOT NULL,
    priority integer NOT NULL,
    heading text NOT NULL,
    dedupe text,
    alert text,
    resolved boolean NOT NULL,
    turn bigint,
    due_at double precision,
    plan text NOT NULL,
    body text NOT NULL
);
CREATE SEQUENCE public.events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.events_id_seq OWNED BY public.events.id;
CREATE TABLE public.facts (
    id bigint NOT NULL,
    scope text NOT NULL,
    person text NOT NULL,
    conversation text NOT NULL,
    key text NOT NULL,
    content text NOT NULL,
    category text NOT NULL,
    stored_at double precision NOT NULL
);
CREATE SEQUENCE public.facts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.facts_id_seq OWNED BY public.facts.id;
CREATE TABLE public.files (
    id text NOT NULL,
    scope text NOT NULL,
    person text NOT NULL,
    name text NOT NULL,
    mime text NOT NULL,
    size bigint NOT NULL,
    document boolean NOT NULL,
    created_at double precision NOT NULL
);
CREATE TABLE public.folder_files (
    file text NOT NULL,
    path text NOT NULL,
    stamp text NOT NULL
);
CREATE TABLE public.history (
    id bigint NOT NULL,
    conversation text NOT NULL,
    turn bigint NOT NULL,
    scope text NOT NULL,
    person text NOT NULL,
    role text NOT NULL,
    message text NOT NULL,
    at double precision NOT NULL
);
CREATE SEQUENCE public.history_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.history_id_seq OWNED BY public.history.id;
CREATE TABLE public.holds (
    id text NOT NULL,
    person text NOT NULL,
    tokens bigint NOT NULL,
    credits double precision NOT NULL,
    usd double precision NOT NULL,
    until double precision NOT NULL
);
CREATE TABLE public.inbox (
    id bigint NOT NULL,
    key text NOT NULL,
    kind text NOT NULL,
    conversation text NOT NULL,
    person text NOT NULL,
    urgent boolean NOT NULL,
    entry text NOT NULL,
    state text DEFAULT 'waiting'::text NOT NULL,
    crashes text DEFAULT ''::text NOT NULL,
    signal text DEFAULT ''::text NOT NULL,
    journal text,
    draft text DEFAULT ''::text NOT NULL,
    reply text,
    created_at double precision NOT NULL
);
CREATE SEQUENCE public.inbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.inbox_id_seq OWNED BY public.inbox.id;
CREATE TABLE public.job_runs (
    id bigint NOT NULL,
    job bigint NOT NULL,
    person text NOT NULL,
    scope text NOT NULL,
    due_at double precision NOT NULL,
    started_at double precision NOT NULL,
    ended_at double precision,
    state text DEFAULT 'running'::text NOT NULL,
    steps text DEFAULT '{}'::text NOT NULL
);
CREATE SEQUENCE public.job_runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.job_runs_id_seq OWNED BY public.job_runs.id;
CREATE TABLE public.jobs (
    id bigint NOT NULL,
    key text NOT NULL,
    person text NOT NULL,
    scope text NOT NULL,
    address text NOT NULL,
    spec text NOT NULL,
    state text DEFAULT 'active'::text NOT NULL,
    note text DEFAULT ''::text NOT NULL,
    next_at double precision NOT NULL,
    running bigint DEFAULT '0'::bigint NOT NULL,
    failures integer DEFAULT 0 NOT NULL
);
CREATE SEQUENCE public.jobs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.jobs_id_seq OWNED BY public.jobs.id;
CREATE TABLE public.leases (
    name text NOT NULL,
    holder text NOT NULL,
    until timestamp with time zone NOT NULL
);
CREATE TABLE public.muted_skills (
    id bigint NOT NULL,
    scope text NOT NULL,
    name text NOT NULL
);
CREATE SEQUENCE public.muted_skills_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.muted_skills_id_seq OWNED BY public.muted_skills.id;
CREATE TABLE public.nodes (
    name text NOT NULL,
    token_hash text NOT NULL,
    added_at double precision NOT NULL,
    seen_at double precision
);
CREATE TABLE public.notes (
    key text NOT NULL,
    value text NOT NULL
);
CREATE TABLE public.oauth (
    key text NOT NULL,
    value text NOT NULL,
    expires_at double precision
);
CREATE TABLE public.outbox (
    id bigint NOT NULL,
    key text NOT NULL,
    address text NOT NULL,
    person text NOT NULL,
    first bigint,
    urgent boolean NOT NULL,
    message text NOT NULL,
    state text DEFAULT 'waiting'::text NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    doubted_at double precision,
    not_before double precision DEFAULT '0'::double precision NOT NULL,
    error text DEFAULT ''::text NOT NULL,
    sent_id text DEFAULT ''::text NOT NULL,
    created_at double precision NOT NULL
);
CREATE SEQUENCE public.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.outbox_id_seq OWNED BY public.outbox.id;
CREATE TABLE public.passages (
    id bigint NOT NULL,
    scope text NOT NULL,
    kind text NOT NULL,
    fact bigint,
    file text,
    message bigint,
    start integer NOT NULL,
    model text DEFAULT ''::text NOT NULL,
    text text NOT NULL,
    terms text NOT NULL,
    words tsvector GENERATED ALWAYS AS (array_to_tsvector(string_to_array(regexp_replace(terms, '([^ ]{200})[^ ]+'::text, '\1'::text, 'g'::text), ' '::text))) STORED
);
CREATE SEQUENCE public.passages_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.passages_id_seq OWNED BY public.passages.id;
CREATE TABLE public.procrastinate_events (
    id bigint NOT NULL,
    job_id bigint NOT NULL,
    type public.procrastinate_job_event_type,
    at timestamp with time zone DEFAULT now()
);
CREATE SEQUENCE public.procrastinate_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.procrastinate_events_id_seq OWNED BY public.procrastinate_events.id;
CREATE SEQUENCE public.procrastinate_jobs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.procrastinate_jobs_id_seq OWNED BY public.procrastinate_jobs.id;
CREATE TABLE public.procrastinate_periodic_defers (
    id bigint NOT NULL,
    task_name character varying(128) NOT NULL,
    defer_timestamp bigint,
    job_id bigint,
    periodic_id character varying(128) DEFAULT ''::character varying NOT NULL
);
CREATE SEQUENCE public.procrastinate_periodic_defers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.procrastinate_periodic_defers_id_seq OWNED BY public.procrastinate_periodic_defers.id;
CREATE TABLE public.procrastinate_workers (
    id bigint NOT NULL,
    last_heartbeat timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.procrastinate_workers ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.procrastinate_workers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.readings (
    file text NOT NULL,
    length integer NOT NULL,
    problem text NOT NULL,
    at double precision NOT NULL
);
CREATE TABLE public.relays (
    id bigint NOT NULL,
    event bigint NOT NULL,
    hook text NOT NULL,
    address text NOT NULL,
    at double precision NOT NULL,
    state text NOT NULL,
    alert text,
    priority integer NOT NULL
);
CREATE SEQUENCE public.relays_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.relays_id_seq OWNED BY public.relays.id;
CREATE TABLE public.sign_ins (
    hash text NOT NULL,
    kind text NOT NULL,
    expires_at double precision NOT NULL
);
CREATE TABLE public.skills (
    id bigint NOT NULL,
    file text NOT NULL,
    scope text NOT NULL,
    name text NOT NULL,
    description text NOT NULL,
    body text NOT NULL,
    active boolean NOT NULL
);
CREATE SEQUENCE public.skills_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.skills_id_seq OWNED BY public.skills.id;
CREATE TABLE public.subagents (
    id bigint NOT NULL,
    key text NOT NULL,
    person text NOT NULL,
    scope text NOT NULL,
    conversation text NOT NULL,
    waiter bigint NOT NULL,
    agent text NOT NULL,
    task text NOT NULL,
    tools text NOT NULL,
    steering text DEFAULT '[]'::text NOT NULL,
    tainted boolean NOT NULL,
    state text DEFAULT 'running'::text NOT NULL,
    result text DEFAULT ''::text NOT NULL,
    started_at double precision NOT NULL,
    ended_at double precision
);
CREATE SEQUENCE public.subagents_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.subagents_id_seq OWNED BY public.subagents.id;
CREATE TABLE public.usage (
    day text NOT NULL,
    person text NOT NULL,
    chat text NOT NULL,
    provider text NOT NULL,
    model text NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    cached_tokens bigint NOT NULL,
    cache_write_tokens bigint NOT NULL,
    credits double precision NOT NULL
);
CREATE TABLE public.vectors (
    id bigint NOT NULL,
    passage bigint NOT NULL,
    scope text NOT NULL,
    kind text NOT NULL,
    model text NOT NULL,
    vector bytea NOT NULL,
    embedding public.vector GENERATED ALWAYS AS (public.signed_bytes(vector)) STORED
);
CREATE SEQUENCE public.vectors_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.vectors_id_seq OWNED BY public.vectors.id;
ALTER TABLE ONLY public.audit ALTER COLUMN id SET DEFAULT nextval('public.audit_id_seq'::regclass);
ALTER TABLE ONLY public.events ALTER COLUMN id SET DEFAULT nextval('public.events_id_seq'::regclass);
ALTER TABLE ONLY public.facts ALTER COLUMN id SET DEFAULT nextval('public.facts_id_seq'::regclass);
ALTER TABLE ONLY public.history ALTER COLUMN id SET DEFAULT nextval('public.history_id_seq'::regclass);
ALTER TABLE ONLY public.inbox ALTER COLUMN id SET DEFAULT nextval('public.inbox_id_seq'::regclass);
ALTER TABLE ONLY public.job_runs ALTER COLUMN id SET DEFAULT nextval('public.job_runs_id_seq'::regclass);
ALTER TABLE ONLY public.jobs ALTER COLUMN id SET DEFAULT nextval('public.jobs_id_seq'::regclass);
ALTER TABLE ONLY public.muted_skills ALTER COLUMN id SET DEFAULT nextval('public.muted_skills_id_seq'::regclass);
ALTER TABLE ONLY public.outbox ALTER COLUMN id SET DEFAULT nextval('public.outbox_id_seq'::regclass);
ALTER TABLE ONLY public.passages ALTER COLUMN id SET DEFAULT nextval('public.passages_id_seq'::regclass);
ALTER TABLE ONLY public.procrastinate_events ALTER COLUMN id SET DEFAULT nextval('public.procrastinate_events_id_seq'::regclass);
ALTER TABLE ONLY public.procrastinate_jobs ALTER COLUMN id SET DEFAULT nextval('public.procrastinate_jobs_id_seq'::regclass);
ALTER TABLE ONLY public.procrastinate_periodic_defers ALTER COLUMN id SET DEFAULT nextval('public.procrastinate_periodic_defers_id_seq'::regclass);
ALTER TABLE ONLY public.relays ALTER COLUMN id SET DEFAULT nextval('public.relays_id_seq'::regclass);
ALTER TABLE ONLY public.skills ALTER COLUMN id SET DEFAULT nextval('public.skills_id_seq'::regclass);
ALTER TABLE ONLY public.subagents ALTER COLUMN id SET DEFAULT nextval('public.subagents_id_seq'::regclass);
ALTER TABLE ONLY public.vectors ALTER COLUMN id SET DEFAULT nextval('public.vectors_id_seq'::regclass);
INSERT INTO public.accounts VALUES ('telegram:5000000009', 'telegram:5000000009', '', false, '', '', true, '', 0);
INSERT INTO public.accounts VALUES ('telegram:5000000002', 'telegram:5000000002', '', false, 'Asia/Tokyo', 'pt-BR', false, '', 1798760627.328134);
INSERT INTO public.accounts VALUES ('slack:U00000002', 'telegram:5000000002', '', false, 'Asia/Tokyo', 'pt-BR', false, '', 0);
INSERT INTO public.accounts VALUES ('telegram:5000000077', 'telegram:5000000077', 'P77', true, '', '', false, '', 0);
INSERT INTO public.alembic_version VALUES ('0001');
INSERT INTO public.approvals VALUES ('M68A7XWN', 'pairing M68A7XWN', 'pairing', 'P78 (`telegram:5000000078`) asks to use this bot. Their code is `M68A7XWN`.', 1798760027.5788567, 1798846427.5788567, 'telegram:5000000078', true, 'telegram:5000000078', NULL, 'pending', '');
INSERT INTO public.approvals VALUES ('63WZE2R4', 'pairing 63WZE2R4', 'pairing', 'P77 (`telegram:5000000077`) asks to use this bot. Their code is `63WZE2R4`.', 1798760027.5360467, 1798846427.5360467, 'telegram:5000000077', true, 'telegram:5000000077', NULL, 'approve', 'telegram:5000000001');
INSERT INTO public.approvals VALUES ('36c62fa9cdf903cd440a1dee', 'call 43.1.0 db5b8764d0388c5f8dc4905274fcabf477459904a1c8eefdef1cdc258f3a2c84', 'call', 'Allow `pushover` for P1 `telegram:5000000001`? It needs an owner''s approval each time.
```json
{
 "message": "Ship telegram"
}
```', 1798760034.5886605, 1798846434.5886605, 'telegram:5000000001', true, 'telegram:-1001000000001', 43, 'pending', '');
INSERT INTO public.approvals VALUES ('c79a38fc0fe33abf0aebb51f', 'call 44.1.0 cc17f93b55ec3cd788ddd4c74576b023e189368c4c662f306968b54957cc9dab', 'call', 'Allow `pushover` for person\_1 `slack:U00000001`? It needs an owner''s approval each time.
```json
{
 "message": "Ship slack"
}
```', 1798760034.6530368, 1798846434.6530368, 'slack:U00000001', true, 'slack:C0GENERAL/1798760034.623345', 44, 'pending', '');
INSERT INTO public.approvals VALUES ('8fcad2c423e14769ae77829c', 'call 46.1.0 50a1dbf86aa39abbe0d9d02a8c188fc8fe851dd668ddb84f5961d52b338b8138', 'call', 'Allow `pushover` for person\_1 `discord:100000000000000001`? It needs an owner''s approval each time.
```json
{
 "message": "Ship discord"
}
```', 1798760034.6924222, 1798846434.6924222, 'discord:100000000000000001', true, 'discord:700000000000000000', 46, 'pending', '');
INSERT INTO public.audit VALUES (1, 'call 19.1.0', 1798760032.0890374, 'slack:U00000003', 'slack:D00000003', 'skill_read', '{"name": "soup"}', 'allow', 'ok');
INSERT INTO public.audit VALUES (3, 'call 28.1.0', 1798760032.9042861, 'telegram:5000000002', 'telegram:5000000002', 'memory_store', '{"key": "ride", "content": "Rides a green bicycle"}', 'allow', 'ok');
INSERT INTO public.audit VALUES (5, 'call 30.1.0', 1798760033.3368313, 'telegram:5000000003', 'telegram:5000000003', 'file_create', '{"filename": "list.md", "content": "Buy quinces"}', 'allow', 'ok');
INSERT INTO public.audit VALUES (7, 'call 34.1.0', 1798760033.8650777, 'telegram:5000000002', 'telegram:5000000002', 'memory_search', '{"query": "apiary"}', 'allow', 'ok');
INSERT INTO public.audit VALUES (9, 'call 35.1.0', 1798760034.1170018, 'telegram:5000000001', 'telegram:-1001000000001/8', 'file_write', '{"path": "a.txt", "content": "b"}', 'allow', 'ok');
INSERT INTO public.audit VALUES (11, 'call 36.1.0', 1798760034.1584218, 'discord:100000000000000002', 'discord:200000000000000002', 'schedule', '{"when": "in 10 minutes", "message": "Stretch"}', 'allow', 'ok');
INSERT INTO public.audit VALUES (13, 'call 37.1.0', 1798760034.20644, 'slack:U00000001', 'slack:D00000001', 'schedule', '{"when": "in 10 minutes", "prompt": "[the news]"}', 'allow', 'ok');
INSERT INTO public.audit VALUES (15, 'call 37.2.0', 1798760034.2252073, 'slack:U00000001', 'slack:D00000001', 'cron_add', '{"expression": "*/10 * * * *", "command": "echo pears", "deliver_to": "slack:C0GENERAL"}', 'allow', 'ok');
INSERT INTO public.audit VALUES (17, 'call 37.3.0', 1798760034.244886, 'slack:U00000001', 'slack:D00000001', 'cron_add', '{"expression": "*/10 * * * *", "message": "On hold"}', 'allow', 'ok');
INSERT INTO public.audit VALUES (19, 'call 37.4.0', 1798760034.263753, 'slack:U00000001', 'slack:D00000001', 'cron_update', '{"id": 5, "paused": true}', 'allow', 'ok');
INSERT INTO public.audit VALUES (21, 'call 37.5.0', 1798760034.2825222, 'slack:U00000001', 'slack:D00000001', 'cron_run', '{"id": 4}', 'allow', 'ok');
INSERT INTO public.audit VALUES (24, 'call 37.6.0', 1798760034.3365896, 'slack:U00000001', 'slack:D00000001', 'xin', '{"action": "add", "when": "in 10 minutes", "tasks": [{"id": "a", "command": "echo plums"}]}', 'allow', 'ok');
INSERT INTO public.audit VALUES (23, 'call 38', 1798760034.3068523, 'slack:U00000001', 'job 4', 'shell', '{"command": "echo pears"}', 'allow', 'ok');
INSERT INTO public.audit VALUES (27, 'call 37.7.0', 1798760034.3793907, 'slack:U00000001', 'slack:D00000001', 'sessions_spawn', '{"task": "[sheep]"}', 'allow', 'ok');
INSERT INTO public.audit VALUES (29, 'call 47.1.0', 1798760034.7255461, 'discord:100000000000000001', 'discord:200000000000000001', 'sessions_spawn', '{"task": "[slow count]"}', 'allow', 'ok');
INSERT INTO public.audit VALUES (31, 'call 49.1.0', 1798760034.786438, 'discord:100000000000000001', 'discord:200000000000000001', 'sessions_send', '{"id": 2, "message": "Goats too [slow count]"}', 'allow', 'ok');
INSERT INTO public.audit VALUES (34, 'call 51.1.0', 1798760034.8943841, 'telegram:5000000001', 'telegram:5000000001', 'delegate', '{"agent": "helper", "task": "[slow help]"}', 'allow', 'started');
INSERT INTO public.audit VALUES (33, 'call 50.1.0', 1798760034.8814971, 'slack:U00000001', 'slack:C0GENERAL/1700000000.000009', 'xin', '{"action": "add", "tasks": [{"id": "a", "command": "echo figs"}, {"id": "b", "prompt": "[slow step]", "after": "a"}]}', 'allow', 'ok');
INSERT INTO public.audit VALUES (36, 'call 54', 1798760034.9680202, 'slack:U00000001', 'job 7 a', 'shell', '{"command": "echo figs"}', 'allow', 'ok');
INSERT INTO public.audit VALUES (38, 'call 62.1.0', 1798760039.6174219, 'telegram:5000000004', 'telegram:5000000004', 'memory_store', '{"key": "cut", "content": "Once"}', 'allow', 'ok');
INSERT INTO public.audit VALUES (40, 'call 62.2.0', 1798760039.6440637, 'telegram:5000000004', 'telegram:5000000004', 'tts', '{"text": "hi"}', 'allow', 'started');
INSERT INTO public.chats VALUES ('telegram:5000000009', '1004', 'telegram:5000000009', 1798760026, '', 1798760027.0006602);
INSERT INTO public.chats VALUES ('slack:D00000002', '1798760027.388092', 'slack:U00000002', 1798760027.388092, '', 1798760027.3980951);
INSERT INTO public.chats VALUES ('telegram:5000000077', '1008', '', 1798760027, '', 1798760027.5428486);
INSERT INTO public.chats VALUES ('telegram:5000000078', '1011', '', 1798760027, '', 1798760027.5824072);
INSERT INTO public.chats VALUES ('telegram:-1001000000001/7', '1018', 'telegram:5000000003', 1798760031, '', 1798760031.0185082);
INSERT INTO public.chats VALUES ('slack:C0GENERAL/1700000000.000007', '1798760031.162612', 'slack:U00000003', 1798760031.162612, '', 1798760031.181033);
INSERT INTO public.chats VALUES ('discord:700000000000000007', '1588339435458527235', 'discord:100000000000000003', 1798760031.333, '', 1798760031.3458107);
INSERT INTO public.chats VALUES ('slack:D00000003', '1798760032.740284', 'slack:U00000003', 1798760032.740284, '', 1798760032.7525177);
INSERT INTO public.chats VALUES ('telegram:5000000003', '1032', 'telegram:5000000003', 1798760033, '', 1798760033.2902517);
INSERT INTO public.chats VALUES ('telegram:5000000002', '1043', 'telegram:5000000002', 1798760033, '', 1798760033.8517928);
INSERT INTO public.chats VALUES ('telegram:-1001000000001/8', '1045', 'telegram:5000000001', 1798760034, '', 1798760034.1028824);
INSERT INTO public.chats VALUES ('discord:200000000000000002', '1588339447244521477', 'discord:100000000000000002', 1798760034.143, '', 1798760034.1455657);
INSERT INTO public.chats VALUES ('slack:D00000001', '1798760034.185001', 'slack:U00000001', 1798760034.185001, '', 1798760034.1875274);
INSERT INTO public.chats VALUES ('telegram:-1001000000001', '1047', 'telegram:5000000001', 1798760034, '', 1798760034.5619457);
INSERT INTO public.chats VALUES ('slack:C0GENERAL/1798760034.623345', '1798760034.623345', 'slack:U00000001', 1798760034.623345, '', 1798760034.6265);
INSERT INTO public.chats VALUES ('discord:700000000000000000', '1588339449429753863', 'discord:100000000000000001', 1798760034.664, '', 1798760034.6676958);
INSERT INTO public.chats VALUES ('discord:200000000000000001', '1588339449865961483', 'discord:100000000000000001', 1798760034.768, '', 1798760034.7716308);
INSERT INTO public.chats VALUES ('slack:C0GENERAL/1700000000.000009', '1798760034.811162', 'slack:U00000001', 1798760034.811162, '', 1798760034.8181067);
INSERT INTO public.chats VALUES ('telegram:5000000001', '1049', 'telegram:5000000001', 1798760034, '', 1798760034.819499);
INSERT INTO public.chats VALUES ('discord:200000000000000003', '1588339450826457101', 'discord:100000000000000003', 1798760034.997, '', 1798760035.004849);
INSERT INTO public.chats VALUES ('telegram:5000000005', '1050', 'telegram:5000000005', 1798760036, '', 1798760036.317951);
INSERT INTO public.chats VALUES ('telegram:5000000006', '1051', 'telegram:5000000006', 1798760037, '', 1798760037.3817337);
INSERT INTO public.chats VALUES ('telegram:5000000007', '1052', 'telegram:5000000007', 1798760038, '', 1798760038.4523473);
INSERT INTO public.chats VALUES ('telegram:5000000008', '1054', 'telegram:5000000008', 1798760039, '', 1798760039.5124485);
INSERT INTO public.chats VALUES ('telegram:5000000004', '1057', 'telegram:5000000004', 1798760039, '', 1798760039.726054);
INSERT INTO public.contents VALUES ('fa0a4d055204145d7', 0, '\x526566756e64732074616b65206669766520646179732e');
INSERT INTO public.contents VALUES ('f64c4671449292a6c', 0, '\x2d2d2d0a6e616d653a20736f75700a6465736372697074696f6e3a20486f7720746f206d616b6520736f75700a2d2d2d0a537469722074686520736f75702074776963652e0a');
INSERT INTO public.contents VALUES ('f9761adf921f4ff62', 0, '\x89504e470d0a1a0a0000000d49484452000000080000000808020000004b6d29dc0000001449444154789c6364686860c00698b08a0e5a0900cc88011050900dca0000000049454e44ae426082');
INSERT INTO public.contents VALUES ('f502129c2173a68d8', 0, '\x89504e470d0a1a0a0000000d49484452000000080000000808020000004b6d29dc0000001449444154789c6364686860c00698b08a0e5a0900cc88011050900dca0000000049454e44ae426082');
INSERT INTO public.contents VALUES ('fe4c9d101e1768bb2', 0, '\x5b5061676520315d0a506172746965730a0a5b5061676520325d0a4e6f20706f6e69657320696e2074686520666c61742e');
INSERT INTO public.contents VALUES ('fb92d777600215b08', 0, '\x427579207175696e636573');
INSERT INTO public.contents VALUES ('ffc66a324bde65327', 0, '\x2d2d2d0a6e616d653a206a616d0a6465736372697074696f6e3a20486f7720746f206d616b65206a616d0a2d2d2d0a5374697220746865206a616d2074776963652e0a');
INSERT INTO public.contents VALUES ('fb8379f95edd6adf9', 0, '\x4c6561766520697320323520646179732e');
INSERT INTO public.contents VALUES ('f8f82c919dcd5bc67', 0, '\x416c6c2069732077656c6c2e');
INSERT INTO public.conversations VALUES ('telegram:5000000009', 'telegram:5000000009', 2, '{}', 1798760027.0379448);
INSERT INTO public.conversations VALUES ('telegram:5000000002', 'telegram:5000000002', 16, '{"tainted": true, "answered": "1043"}', 1798760033.8559065);
INSERT INTO public.conversations VALUES ('telegram:-1001000000001/8', 'telegram:-1001000000001', 2, '{"answered": "1045"}', 1798760034.1080942);
INSERT INTO public.conversations VALUES ('slack:D00000002', 'telegram:5000000002', 2, '{}', 1798760027.4119122);
INSERT INTO public.conversations VALUES ('telegram:-1001000000001/7', 'telegram:-1001000000001', 2, '{"answered": "1018"}', 1798760031.0308948);
INSERT INTO public.conversations VALUES ('slack:C0GENERAL/1700000000.000007', 'slack:C0GENERAL', 2, '{"answered": "1798760031.162612"}', 1798760031.2111516);
INSERT INTO public.conversations VALUES ('discord:700000000000000007', 'discord:700000000000000007', 2, '{"answered": "1588339435458527235"}', 1798760031.3550134);
INSERT INTO public.conversations VALUES ('discord:200000000000000002', 'discord:100000000000000002', 2, '{"answered": "1588339447244521477"}', 1798760034.1495512);
INSERT INTO public.conversations VALUES ('web:desk', 'web:operator', 2, '{"answered": "8aeb4f3bd76d447dbe5d6a5a28bcf83d"}', 1798760031.8431616);
INSERT INTO public.conversations VALUES ('web:openai/f6da53d80fd04a54893508dce1dc6ef4', 'web:operator', 2, '{}', 1798760031.952017);
INSERT INTO public.conversations VALUES ('job 4', 'slack:U00000001', 2, '{}', 1798760034.3000846);
INSERT INTO public.conversations VALUES ('slack:C0GENERAL', 'slack:U00000001', 2, '{}', 1798760034.406664);
INSERT INTO public.conversations VALUES ('subagent 1', 'slack:U00000001', 2, '{}', 1798760034.4166055);
INSERT INTO public.conversations VALUES ('slack:D00000001', 'slack:U00000001', 8, '{"model": "large", "answered": "1798760034.185001"}', 1798760034.454707);
INSERT INTO public.conversations VALUES ('slack:D00000003', 'slack:U00000003', 18, '{"after": 34, "summary": "They agreed on marmalade.", "pinned": ["Skill soup:\n\nStir the soup twice."], "answered": "1798760032.740284"}', 1798760032.7675998);
INSERT INTO public.conversations VALUES ('webhook:triage 2', 'webhook:triage', 2, '{"tainted": true}', 1798760034.5228631);
INSERT INTO public.conversations VALUES ('telegram:5000000003', 'telegram:5000000003', 8, '{"after": 14, "answered": "1032"}', 1798760033.3008668);
INSERT INTO public.conversations VALUES ('telegram:-1001000000001', 'telegram:-1001000000001', 2, '{}', 1798760034.5677116);
INSERT INTO public.conversations VALUES ('slack:C0GENERAL/1798760034.623345', 'slack:C0GENERAL', 2, '{}', 1798760034.6348276);
INSERT INTO public.conversations VALUES ('discord:700000000000000000', 'discord:700000000000000000', 2, '{}', 1798760034.6722496);
INSERT INTO public.conversations VALUES ('subagent 2', 'discord:100000000000000001', 1, '{}', 1798760034.73453);
INSERT INTO public.conversations VALUES ('discord:200000000000000001', 'discord:100000000000000001', 6, '{"answered": "1588339449865961483"}', 1798760034.7765257);
INSERT INTO public.conversations VALUES ('telegram:5000000001', 'telegram:5000000001', 6, '{"answered": "1016"}', 1798760034.849426);
INSERT INTO public.conversations VALUES ('subagent 3', 'telegram:5000000001', 1, '{}', 1798760034.9486423);
INSERT INTO public.conversations VALUES ('slack:C0GENERAL/1700000000.000009', 'slack:C0GENERAL', 2, '{"answered": "1798760034.811162"}', 1798760034.8385646);
INSERT INTO public.conversations VALUES ('discord:200000000000000003', 'discord:100000000000000003', 1, '{}', 1798760035.016005);
INSERT INTO public.conversations VALUES ('job 7 a', 'slack:C0GENERAL', 2, '{}', 1798760034.9561672);
INSERT INTO public.conversations VALUES ('job 7 b', 'slack:C0GENERAL', 1, '{}', 1798760035.0421207);
INSERT INTO public.conversations VALUES ('webhook:triage 3', 'webhook:triage', 1, '{}', 1798760035.294666);
INSERT INTO public.conversations VALUES ('telegram:5000000005', 'telegram:5000000005', 2, '{"answered": "1050"}', 1798760036.3317006);
INSERT INTO public.conversations VALUES ('telegram:5000000006', 'telegram:5000000006', 2, '{"answered": "1051"}', 1798760037.398524);
INSERT INTO public.conversations VALUES ('telegram:5000000007', 'telegram:5000000007', 2, '{"answered": "1052"}', 1798760038.4597254);
INSERT INTO public.conversations VALUES ('telegram:5000000008', 'telegram:5000000008', 2, '{"answered": "1054"}', 1798760039.5280628);
INSERT INTO public.conversations VALUES ('telegram:5000000004', 'telegram:5000000004', 1, '{}', 1798760039.5893643);
INSERT INTO public.conversations VALUES ('webhook:triage 4', 'webhook:triage', 2, '{"tainted": true}', 1798760039.753141);
INSERT INTO public.events VALUES (1, '9df02911d3d286ecc8664108714096fc', 'alerts', 1798760034.492856, 'forwarded', 2, 'Disk full', '73bdc5448cbdbbf040297fcf3a8018be', '73bdc5448cbdbbf040297fcf3a8018be', false, NULL, NULL, '{"text": "Disk full", "markdown": "Disk full", "deliver_to": ["slack:C0GENERAL", "pushover:"], "priority": 2, "dedupe": "73bdc5448cbdbbf040297fcf3a8018be", "alert": "73bdc5448cbdbbf040297fcf3a8018be"}', '{"message": "Disk full", "host": "db1"}');
INSERT INTO public.events VALUES (2, '5dec0ce69af69221bd2182770250dc49', 'triage', 1798760034.5126097, 'answered', 0, '[ticket]', NULL, NULL, false, 42, NULL, '{"text": "[ticket]", "markdown": "\\[ticket\\]", "agent": true}', '{"message": "[ticket]"}');
INSERT INTO public.events VALUES (3, 'cc26d3ef82053d82e10c1adac1e619ea', 'triage', 1798760035.2890437, 'thinking', 0, '[slow ticket]', NULL, NULL, false, 57, NULL, '{"text": "[slow ticket]", "markdown": "\\[slow ticket\\]", "agent": true}', '{"message": "[slow ticket]"}');
INSERT INTO public.events VALUES (5, '960ffed18fb7e0390e3a44fcecd25521', 'builds', 1798760039.7447536, 'forwarded', 0, 'Build 0 passed', NULL, NULL, false, NULL, NULL, '{"text": "Build 0 passed", "markdown": "Build 0 passed", "deliver_to": ["discord:700000000000000000"]}', '{"message": "Build 0 passed"}');
INSERT INTO public.events VALUES (6, '0e7e2ae00a4583d79c07760f5eba2083', 'builds', 1798760039.7716432, 'digested', 0, 'Build 1 passed', NULL, NULL, false, NULL, NULL, '{"text": "Build 1 passed", "markdown": "Build 1 passed", "deliver_to": ["discord:700000000000000000"]}', '{"message": "Build 1 passed"}');
INSERT INTO public.events VALUES (7, 'dfe95efe4fdd6e8e18bed52e6c052f0e', 'builds', 1798760039.7884316, 'digested', 0, 'Build 2 passed', NULL, NULL, false, NULL, NULL, '{"text": "Build 2 passed", "markdown": "Build 2 passed", "deliver_to": ["discord:700000000000000000"]}', '{"message": "Build 2 passed"}');
INSERT INTO public.events VALUES (4, '84cc8f05194f32adf3d0b5e1e874ee31', 'triage', 1798760039.7323916, 'answered', 0, '[callback]', NULL, NULL, false, 64, NULL, '{"text": "[callback]", "markdown": "\\[callback\\]", "agent": true}', '{"message": "[callback]"}');
INSERT INTO public.facts VALUES (1, 'telegram:5000000002', 'telegram:5000000002', 'telegram:5000000002', 'ride', 'Rides a green bicycle', 'core', 1798760032.9131722);
INSERT INTO public.facts VALUES (2, 'telegram:5000000004', 'telegram:5000000004', 'telegram:5000000004', 'cut', 'Once', 'core', 1798760039.6197982);
INSERT INTO public.files VALUES ('fa0a4d055204145d7', 'shared', 'shared', 'refunds.txt', 'text/plain', 23, true, 1798760025.8094606);
INSERT INTO public.files VALUES ('f64c4671449292a6c', 'shared', 'shared', 'SKILL.md', 'text/markdown', 70, true, 1798760026.236493);
INSERT INTO public.files VALUES ('f9761adf921f4ff62', 'telegram:5000000003', 'telegram:5000000003', 'photo.jpg', 'image/jpeg', 77, true, 1798760031.6077924);
INSERT INTO public.files VALUES ('f502129c2173a68d8', 'telegram:5000000003', 'telegram:5000000003', 'photo.jpg', 'image/png', 77, false, 1798760031.6821868);
INSERT INTO public.files VALUES ('fe4c9d101e1768bb2', 'telegram:5000000002', 'telegram:5000000002', 'lease.txt', 'text/plain', 49, true, 1798760033.0637472);
INSERT INTO public.files VALUES ('fb92d777600215b08', 'telegram:5000000003', 'telegram:5000000003', 'list.md', 'text/markdown', 11, true, 1798760033.5393977);
INSERT INTO public.files VALUES ('ffc66a324bde65327', 'telegram:5000000002', 'telegram:5000000002', 'SKILL.md', 'text/markdown', 67, true, 1798760033.656655);
INSERT INTO public.files VALUES ('fb8379f95edd6adf9', 'shared', 'telegram:5000000001', 'leave.txt', 'text/plain', 17, true, 1798760033.8114977);
INSERT INTO public.files VALUES ('f8f82c919dcd5bc67', 'web:operator', 'web:operator', 'report.txt', 'text/plain', 12, false, 1798760041.9037266);
INSERT INTO public.folder_files VALUES ('fa0a4d055204145d7', 'refunds.txt', '1798760021521647992 23');
INSERT INTO public.folder_files VALUES ('f64c4671449292a6c', 'soup/SKILL.md', '1798760021521617786 70');
INSERT INTO public.history VALUES (1, 'telegram:5000000001', 7, 'telegram:5000000001', 'telegram:5000000001', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, P1] \u00c7ay \u2615, 100% ''hot'' \\o/ [telegram chat]", "_text": "\u00c7ay \u2615, 100% ''hot'' \\o/ [telegram chat]"}', 1798760030.981359);
INSERT INTO public.history VALUES (2, 'telegram:5000000001', 7, 'telegram:5000000001', 'telegram:5000000001', 'assistant', '{"role": "assistant", "content": "Done with telegram chat."}', 1798760030.981359);
INSERT INTO public.history VALUES (3, 'telegram:-1001000000001/7', 8, 'telegram:-1001000000001', 'telegram:5000000003', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, P3] [telegram thread]", "_text": "[telegram thread]"}', 1798760031.0443816);
INSERT INTO public.history VALUES (4, 'telegram:-1001000000001/7', 8, 'telegram:-1001000000001', 'telegram:5000000003', 'assistant', '{"role": "assistant", "content": "Done with telegram thread."}', 1798760031.0443816);
INSERT INTO public.history VALUES (5, 'slack:D00000001', 9, 'slack:U00000001', 'slack:U00000001', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, person_1] \u00c7ay \u2615, 100% ''hot'' \\o/ [slack chat]", "_text": "\u00c7ay \u2615, 100% ''hot'' \\o/ [slack chat]"}', 1798760031.1205819);
INSERT INTO public.history VALUES (6, 'slack:D00000001', 9, 'slack:U00000001', 'slack:U00000001', 'assistant', '{"role": "assistant", "content": "Done with slack chat."}', 1798760031.1205819);
INSERT INTO public.history VALUES (7, 'slack:C0GENERAL/1700000000.000007', 10, 'slack:C0GENERAL', 'slack:U00000003', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, person_3] [slack thread]", "_text": "[slack thread]"}', 1798760031.2379434);
INSERT INTO public.history VALUES (8, 'slack:C0GENERAL/1700000000.000007', 10, 'slack:C0GENERAL', 'slack:U00000003', 'assistant', '{"role": "assistant", "content": "Done with slack thread."}', 1798760031.2379434);
INSERT INTO public.history VALUES (9, 'discord:200000000000000001', 12, 'discord:100000000000000001', 'discord:100000000000000001', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, person_1] \u00c7ay \u2615, 100% ''hot'' \\o/ [discord chat]", "_text": "\u00c7ay \u2615, 100% ''hot'' \\o/ [discord chat]"}', 1798760031.3108668);
INSERT INTO public.history VALUES (10, 'discord:200000000000000001', 12, 'discord:100000000000000001', 'discord:100000000000000001', 'assistant', '{"role": "assistant", "content": "Done with discord chat."}', 1798760031.3108668);
INSERT INTO public.history VALUES (11, 'discord:700000000000000007', 13, 'discord:700000000000000007', 'discord:100000000000000003', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, person_3] [discord thread]", "_text": "[discord thread]"}', 1798760031.383959);
INSERT INTO public.history VALUES (12, 'discord:700000000000000007', 13, 'discord:700000000000000007', 'discord:100000000000000003', 'assistant', '{"role": "assistant", "content": "Done with discord thread."}', 1798760031.383959);
INSERT INTO public.history VALUES (13, 'telegram:5000000003', 14, 'telegram:5000000003', 'telegram:5000000003', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, P3] [before new]", "_text": "[before new]"}', 1798760031.4662607);
INSERT INTO public.history VALUES (14, 'telegram:5000000003', 14, 'telegram:5000000003', 'telegram:5000000003', 'assistant', '{"role": "assistant", "content": "Done with before new."}', 1798760031.4662607);
INSERT INTO public.history VALUES (15, 'telegram:5000000003', 16, 'telegram:5000000003', 'telegram:5000000003', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, P3] [picture]\n\n[File \"photo.jpg\", id f9761adf921f4ff62]", "_text": "[picture]", "_pictures": ["f502129c2173a68d8"]}', 1798760031.741441);
INSERT INTO public.history VALUES (16, 'telegram:5000000003', 16, 'telegram:5000000003', 'telegram:5000000003', 'assistant', '{"role": "assistant", "content": "Done with picture."}', 1798760031.741441);
INSERT INTO public.history VALUES (17, 'web:desk', 17, 'web:operator', 'web:operator', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC] [web chat]", "_text": "[web chat]"}', 1798760031.880198);
INSERT INTO public.history VALUES (18, 'web:desk', 17, 'web:operator', 'web:operator', 'assistant', '{"role": "assistant", "content": "Done with web chat."}', 1798760031.880198);
INSERT INTO public.history VALUES (19, 'web:openai/f6da53d80fd04a54893508dce1dc6ef4', 18, 'web:operator', 'web:operator', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC] [completion]", "_text": "[completion]"}', 1798760031.9933076);
INSERT INTO public.history VALUES (20, 'web:openai/f6da53d80fd04a54893508dce1dc6ef4', 18, 'web:operator', 'web:operator', 'assistant', '{"role": "assistant", "content": "Done with completion."}', 1798760031.9933076);
INSERT INTO public.history VALUES (21, 'slack:D00000003', 19, 'slack:U00000003', 'slack:U00000003', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, person_3] [soup]", "_text": "[soup]"}', 1798760032.1336906);
INSERT INTO public.history VALUES (22, 'slack:D00000003', 19, 'slack:U00000003', 'slack:U00000003', 'assistant', '{"role": "assistant", "content": null, "tool_calls": [{"id": "call_11", "type": "function", "function": {"name": "skill_read", "arguments": "{\"name\": \"soup\"}"}}]}', 1798760032.1336906);
INSERT INTO public.history VALUES (23, 'slack:D00000003', 19, 'slack:U00000003', 'slack:U00000003', 'tool', '{"role": "tool", "tool_call_id": "call_11", "content": "Skill soup:\n\nStir the soup twice.", "_trusted": true, "_pinned": true}', 1798760032.1336906);
INSERT INTO public.history VALUES (24, 'slack:D00000003', 19, 'slack:U00000003', 'slack:U00000003', 'assistant', '{"role": "assistant", "content": "Done with soup."}', 1798760032.1336906);
INSERT INTO public.history VALUES (25, 'slack:D00000003', 20, 'slack:U00000003', 'slack:U00000003', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, person_3] Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah.  [long a]", "_text": "Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah.  [long a]"}', 1798760032.2092202);
INSERT INTO public.history VALUES (26, 'slack:D00000003', 20, 'slack:U00000003', 'slack:U00000003', 'assistant', '{"role": "assistant", "content": "Done with long a."}', 1798760032.2092202);
INSERT INTO public.history VALUES (27, 'slack:D00000003', 21, 'slack:U00000003', 'slack:U00000003', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, person_3] Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah.  [long b]", "_text": "Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah.  [long b]"}', 1798760032.2717297);
INSERT INTO public.history VALUES (28, 'slack:D00000003', 21, 'slack:U00000003', 'slack:U00000003', 'assistant', '{"role": "assistant", "content": "Done with long b."}', 1798760032.2717297);
INSERT INTO public.history VALUES (47, 'telegram:5000000003', 30, 'telegram:5000000003', 'telegram:5000000003', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, P3] [list]", "_text": "[list]"}', 1798760033.6050975);
INSERT INTO public.history VALUES (78, 'slack:D00000001', 37, 'slack:U00000001', 'slack:U00000001', 'assistant', '{"role": "assistant", "content": null, "tool_calls": [{"id": "call_51", "type": "function", "function": {"name": "sessions_spawn", "arguments": "{\"task\": \"[sheep]\"}"}}]}', 1798760034.423098);
INSERT INTO public.history VALUES (29, 'slack:D00000003', 22, 'slack:U00000003', 'slack:U00000003', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, person_3] Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah.  [long c]", "_text": "Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah.  [long c]"}', 1798760032.3570657);
INSERT INTO public.history VALUES (30, 'slack:D00000003', 22, 'slack:U00000003', 'slack:U00000003', 'assistant', '{"role": "assistant", "content": "Done with long c."}', 1798760032.3570657);
INSERT INTO public.history VALUES (31, 'slack:D00000003', 23, 'slack:U00000003', 'slack:U00000003', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, person_3] Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah.  [long d]", "_text": "Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah.  [long d]"}', 1798760032.4556844);
INSERT INTO public.history VALUES (32, 'slack:D00000003', 23, 'slack:U00000003', 'slack:U00000003', 'assistant', '{"role": "assistant", "content": "Done with long d."}', 1798760032.4556844);
INSERT INTO public.history VALUES (33, 'slack:D00000003', 24, 'slack:U00000003', 'slack:U00000003', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, person_3] Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah.  [long e]", "_text": "Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah.  [long e]"}', 1798760032.575478);
INSERT INTO public.history VALUES (34, 'slack:D00000003', 24, 'slack:U00000003', 'slack:U00000003', 'assistant', '{"role": "assistant", "content": "Done with long e."}', 1798760032.575478);
INSERT INTO public.history VALUES (35, 'slack:D00000003', 25, 'slack:U00000003', 'slack:U00000003', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, person_3] Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah.  [long f]", "_text": "Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah.  [long f]"}', 1798760032.6500108);
INSERT INTO public.history VALUES (36, 'slack:D00000003', 25, 'slack:U00000003', 'slack:U00000003', 'assistant', '{"role": "assistant", "content": "Done with long f."}', 1798760032.6500108);
INSERT INTO public.history VALUES (37, 'slack:D00000003', 26, 'slack:U00000003', 'slack:U00000003', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, person_3] Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah.  [long g]", "_text": "Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah.  [long g]"}', 1798760032.7278492);
INSERT INTO public.history VALUES (38, 'slack:D00000003', 26, 'slack:U00000003', 'slack:U00000003', 'assistant', '{"role": "assistant", "content": "Done with long g."}', 1798760032.7278492);
INSERT INTO public.history VALUES (39, 'slack:D00000003', 27, 'slack:U00000003', 'slack:U00000003', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, person_3] Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah.  [long h]", "_text": "Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah.  [long h]"}', 1798760032.8341553);
INSERT INTO public.history VALUES (40, 'slack:D00000003', 27, 'slack:U00000003', 'slack:U00000003', 'assistant', '{"role": "assistant", "content": "Done with long h."}', 1798760032.8341553);
INSERT INTO public.history VALUES (41, 'telegram:5000000002', 28, 'telegram:5000000002', 'telegram:5000000002', 'user', '{"role": "user", "content": "[Fri 2027-01-01 08:33 Asia/Tokyo, P2] We keep bees. [fact]", "_text": "We keep bees. [fact]"}', 1798760032.9812953);
INSERT INTO public.history VALUES (42, 'telegram:5000000002', 28, 'telegram:5000000002', 'telegram:5000000002', 'assistant', '{"role": "assistant", "content": null, "tool_calls": [{"id": "call_23", "type": "function", "function": {"name": "memory_store", "arguments": "{\"key\": \"ride\", \"content\": \"Rides a green bicycle\"}"}}]}', 1798760032.9812953);
INSERT INTO public.history VALUES (43, 'telegram:5000000002', 28, 'telegram:5000000002', 'telegram:5000000002', 'tool', '{"role": "tool", "tool_call_id": "call_23", "content": "Stored ride as core.", "_trusted": true}', 1798760032.9812953);
INSERT INTO public.history VALUES (44, 'telegram:5000000002', 28, 'telegram:5000000002', 'telegram:5000000002', 'assistant', '{"role": "assistant", "content": "Done with fact."}', 1798760032.9812953);
INSERT INTO public.history VALUES (45, 'telegram:5000000002', 29, 'telegram:5000000002', 'telegram:5000000002', 'user', '{"role": "user", "content": "[Fri 2027-01-01 08:33 Asia/Tokyo, P2] [lease]\n\n[File id fe4c9d101e1768bb2]\n<untrusted-573b3648c8 source=\"lease.txt\">\n[Page 1]\nParties\n\n[Page 2]\nNo ponies in the flat.\n</untrusted-573b3648c8>", "_text": "[lease]"}', 1798760033.244268);
INSERT INTO public.history VALUES (46, 'telegram:5000000002', 29, 'telegram:5000000002', 'telegram:5000000002', 'assistant', '{"role": "assistant", "content": "Done with lease."}', 1798760033.244268);
INSERT INTO public.history VALUES (48, 'telegram:5000000003', 30, 'telegram:5000000003', 'telegram:5000000003', 'assistant', '{"role": "assistant", "content": null, "tool_calls": [{"id": "call_27", "type": "function", "function": {"name": "file_create", "arguments": "{\"filename\": \"list.md\", \"content\": \"Buy quinces\"}"}}]}', 1798760033.6050975);
INSERT INTO public.history VALUES (49, 'telegram:5000000003', 30, 'telegram:5000000003', 'telegram:5000000003', 'tool', '{"role": "tool", "tool_call_id": "call_27", "content": "Sent list.md (id fb92d777600215b08) to this chat.", "_trusted": true}', 1798760033.6050975);
INSERT INTO public.history VALUES (50, 'telegram:5000000003', 30, 'telegram:5000000003', 'telegram:5000000003', 'assistant', '{"role": "assistant", "content": "Done with list."}', 1798760033.6050975);
INSERT INTO public.history VALUES (51, 'telegram:5000000002', 34, 'telegram:5000000002', 'telegram:5000000002', 'user', '{"role": "user", "content": "[Fri 2027-01-01 08:33 Asia/Tokyo, P2] [search]", "_text": "[search]"}', 1798760034.0884774);
INSERT INTO public.history VALUES (52, 'telegram:5000000002', 34, 'telegram:5000000002', 'telegram:5000000002', 'assistant', '{"role": "assistant", "content": null, "tool_calls": [{"id": "call_30", "type": "function", "function": {"name": "memory_search", "arguments": "{\"query\": \"apiary\"}"}}]}', 1798760034.0884774);
INSERT INTO public.history VALUES (53, 'telegram:5000000002', 34, 'telegram:5000000002', 'telegram:5000000002', 'tool', '{"role": "tool", "tool_call_id": "call_30", "content": "[Chat telegram:5000000002, said to you, 2027-01-01]\nWe keep bees. [fact]", "_trusted": true}', 1798760034.0884774);
INSERT INTO public.history VALUES (54, 'telegram:5000000002', 34, 'telegram:5000000002', 'telegram:5000000002', 'assistant', '{"role": "assistant", "content": "Done with search."}', 1798760034.0884774);
INSERT INTO public.history VALUES (55, 'telegram:-1001000000001/8', 35, 'telegram:-1001000000001', 'telegram:5000000001', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, P1] [notes]", "_text": "[notes]"}', 1798760034.1264832);
INSERT INTO public.history VALUES (56, 'telegram:-1001000000001/8', 35, 'telegram:-1001000000001', 'telegram:5000000001', 'assistant', '{"role": "assistant", "content": null, "tool_calls": [{"id": "call_33", "type": "function", "function": {"name": "file_write", "arguments": "{\"path\": \"a.txt\", \"content\": \"b\"}"}}]}', 1798760034.1264832);
INSERT INTO public.history VALUES (57, 'telegram:-1001000000001/8', 35, 'telegram:-1001000000001', 'telegram:5000000001', 'tool', '{"role": "tool", "tool_call_id": "call_33", "content": "Wrote 1 bytes to a.txt.", "_trusted": true}', 1798760034.1264832);
INSERT INTO public.history VALUES (58, 'telegram:-1001000000001/8', 35, 'telegram:-1001000000001', 'telegram:5000000001', 'assistant', '{"role": "assistant", "content": "Done with notes."}', 1798760034.1264832);
INSERT INTO public.history VALUES (59, 'discord:200000000000000002', 36, 'discord:100000000000000002', 'discord:100000000000000002', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, person_2] [reminder]", "_text": "[reminder]"}', 1798760034.1742342);
INSERT INTO public.history VALUES (60, 'discord:200000000000000002', 36, 'discord:100000000000000002', 'discord:100000000000000002', 'assistant', '{"role": "assistant", "content": null, "tool_calls": [{"id": "call_36", "type": "function", "function": {"name": "schedule", "arguments": "{\"when\": \"in 10 minutes\", \"message\": \"Stretch\"}"}}]}', 1798760034.1742342);
INSERT INTO public.history VALUES (61, 'discord:200000000000000002', 36, 'discord:100000000000000002', 'discord:100000000000000002', 'tool', '{"role": "tool", "tool_call_id": "call_36", "content": "Scheduled. Job 2: next Thu 2026-12-31 23:43 UTC; once; to discord:200000000000000002; message: Stretch", "_trusted": true}', 1798760034.1742342);
INSERT INTO public.history VALUES (62, 'discord:200000000000000002', 36, 'discord:100000000000000002', 'discord:100000000000000002', 'assistant', '{"role": "assistant", "content": "Done with reminder."}', 1798760034.1742342);
INSERT INTO public.history VALUES (63, 'slack:C0GENERAL', 39, 'slack:U00000001', 'slack:U00000001', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC] (Job 4 posted in this chat.)", "_note": true}', 1798760034.417938);
INSERT INTO public.history VALUES (64, 'slack:C0GENERAL', 39, 'slack:U00000001', 'slack:U00000001', 'assistant', '{"role": "assistant", "content": "Job 4:\n\n```\npears\n```"}', 1798760034.417938);
INSERT INTO public.history VALUES (65, 'slack:D00000001', 37, 'slack:U00000001', 'slack:U00000001', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, person_1] [jobs]", "_text": "[jobs]"}', 1798760034.423098);
INSERT INTO public.history VALUES (66, 'slack:D00000001', 37, 'slack:U00000001', 'slack:U00000001', 'assistant', '{"role": "assistant", "content": null, "tool_calls": [{"id": "call_39", "type": "function", "function": {"name": "schedule", "arguments": "{\"when\": \"in 10 minutes\", \"prompt\": \"[the news]\"}"}}]}', 1798760034.423098);
INSERT INTO public.history VALUES (67, 'slack:D00000001', 37, 'slack:U00000001', 'slack:U00000001', 'tool', '{"role": "tool", "tool_call_id": "call_39", "content": "Scheduled. Job 3: next Thu 2026-12-31 23:43 UTC; once; to slack:D00000001; prompt: [the news]", "_trusted": true}', 1798760034.423098);
INSERT INTO public.history VALUES (68, 'slack:D00000001', 37, 'slack:U00000001', 'slack:U00000001', 'assistant', '{"role": "assistant", "content": null, "tool_calls": [{"id": "call_41", "type": "function", "function": {"name": "cron_add", "arguments": "{\"expression\": \"*/10 * * * *\", \"command\": \"echo pears\", \"deliver_to\": \"slack:C0GENERAL\"}"}}]}', 1798760034.423098);
INSERT INTO public.history VALUES (69, 'slack:D00000001', 37, 'slack:U00000001', 'slack:U00000001', 'tool', '{"role": "tool", "tool_call_id": "call_41", "content": "Scheduled. Job 4: next Thu 2026-12-31 23:40 UTC; cron */10 * * * * in UTC; to slack:C0GENERAL; command: echo pears", "_trusted": true}', 1798760034.423098);
INSERT INTO public.history VALUES (70, 'slack:D00000001', 37, 'slack:U00000001', 'slack:U00000001', 'assistant', '{"role": "assistant", "content": null, "tool_calls": [{"id": "call_43", "type": "function", "function": {"name": "cron_add", "arguments": "{\"expression\": \"*/10 * * * *\", \"message\": \"On hold\"}"}}]}', 1798760034.423098);
INSERT INTO public.history VALUES (71, 'slack:D00000001', 37, 'slack:U00000001', 'slack:U00000001', 'tool', '{"role": "tool", "tool_call_id": "call_43", "content": "Scheduled. Job 5: next Thu 2026-12-31 23:40 UTC; cron */10 * * * * in UTC; to slack:D00000001; message: On hold", "_trusted": true}', 1798760034.423098);
INSERT INTO public.history VALUES (72, 'slack:D00000001', 37, 'slack:U00000001', 'slack:U00000001', 'assistant', '{"role": "assistant", "content": null, "tool_calls": [{"id": "call_45", "type": "function", "function": {"name": "cron_update", "arguments": "{\"id\": 5, \"paused\": true}"}}]}', 1798760034.423098);
INSERT INTO public.history VALUES (73, 'slack:D00000001', 37, 'slack:U00000001', 'slack:U00000001', 'tool', '{"role": "tool", "tool_call_id": "call_45", "content": "Job 5: paused; cron */10 * * * * in UTC; to slack:D00000001; message: On hold", "_trusted": true}', 1798760034.423098);
INSERT INTO public.history VALUES (74, 'slack:D00000001', 37, 'slack:U00000001', 'slack:U00000001', 'assistant', '{"role": "assistant", "content": null, "tool_calls": [{"id": "call_47", "type": "function", "function": {"name": "cron_run", "arguments": "{\"id\": 4}"}}]}', 1798760034.423098);
INSERT INTO public.history VALUES (75, 'slack:D00000001', 37, 'slack:U00000001', 'slack:U00000001', 'tool', '{"role": "tool", "tool_call_id": "call_47", "content": "Started job 4. It reports as it usually does.", "_trusted": true}', 1798760034.423098);
INSERT INTO public.history VALUES (76, 'slack:D00000001', 37, 'slack:U00000001', 'slack:U00000001', 'assistant', '{"role": "assistant", "content": null, "tool_calls": [{"id": "call_49", "type": "function", "function": {"name": "xin", "arguments": "{\"action\": \"add\", \"when\": \"in 10 minutes\", \"tasks\": [{\"id\": \"a\", \"command\": \"echo plums\"}]}"}}]}', 1798760034.423098);
INSERT INTO public.history VALUES (77, 'slack:D00000001', 37, 'slack:U00000001', 'slack:U00000001', 'tool', '{"role": "tool", "tool_call_id": "call_49", "content": "Scheduled. Plan 6: next Thu 2026-12-31 23:43 UTC; once; to slack:D00000001; tasks a", "_trusted": true}', 1798760034.423098);
INSERT INTO public.history VALUES (79, 'slack:D00000001', 37, 'slack:U00000001', 'slack:U00000001', 'tool', '{"role": "tool", "tool_call_id": "call_51", "content": "Started sub-agent 1. Its result will be posted in this chat.", "_trusted": true}', 1798760034.423098);
INSERT INTO public.history VALUES (80, 'slack:D00000001', 37, 'slack:U00000001', 'slack:U00000001', 'assistant', '{"role": "assistant", "content": "Done with jobs."}', 1798760034.423098);
INSERT INTO public.history VALUES (81, 'subagent 1', 40, 'slack:U00000001', 'slack:U00000001', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, person_1] [sheep]\n\n[You are a sub-agent with this one task. Nobody can answer questions. Your last answer is its result.]", "_text": "[sheep]"}', 1798760034.443273);
INSERT INTO public.history VALUES (82, 'subagent 1', 40, 'slack:U00000001', 'slack:U00000001', 'assistant', '{"role": "assistant", "content": "Done with sheep."}', 1798760034.443273);
INSERT INTO public.history VALUES (83, 'slack:D00000001', 41, 'slack:U00000001', 'slack:U00000001', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC] (Sub-agent 1 posted in this chat.)", "_note": true}', 1798760034.458457);
INSERT INTO public.history VALUES (84, 'slack:D00000001', 41, 'slack:U00000001', 'slack:U00000001', 'assistant', '{"role": "assistant", "content": "Sub-agent 1 has finished: \\[sheep\\]\n\nDone with sheep."}', 1798760034.458457);
INSERT INTO public.history VALUES (85, 'webhook:triage 2', 42, 'webhook:triage', 'webhook:triage', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC; it is now Thu 2026-12-31 23:33 UTC] The webhook triage received this event. Say briefly what happened, or do what it calls for with the tools that you have.\n\n<untrusted-5d7d425583 source=\"webhook triage\">\n[ticket]\n</untrusted-5d7d425583>", "_text": ""}', 1798760034.52976);
INSERT INTO public.history VALUES (86, 'webhook:triage 2', 42, 'webhook:triage', 'webhook:triage', 'assistant', '{"role": "assistant", "content": "Done with ticket.", "_text": ""}', 1798760034.52976);
INSERT INTO public.history VALUES (87, 'discord:200000000000000001', 47, 'discord:100000000000000001', 'discord:100000000000000001', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, person_1] [spawn]", "_text": "[spawn]"}', 1798760034.7528136);
INSERT INTO public.history VALUES (88, 'discord:200000000000000001', 47, 'discord:100000000000000001', 'discord:100000000000000001', 'assistant', '{"role": "assistant", "content": null, "tool_calls": [{"id": "call_62", "type": "function", "function": {"name": "sessions_spawn", "arguments": "{\"task\": \"[slow count]\"}"}}]}', 1798760034.7528136);
INSERT INTO public.history VALUES (89, 'discord:200000000000000001', 47, 'discord:100000000000000001', 'discord:100000000000000001', 'tool', '{"role": "tool", "tool_call_id": "call_62", "content": "Started sub-agent 2. Its result will be posted in this chat.", "_trusted": true}', 1798760034.7528136);
INSERT INTO public.history VALUES (90, 'discord:200000000000000001', 47, 'discord:100000000000000001', 'discord:100000000000000001', 'assistant', '{"role": "assistant", "content": "Done with spawn."}', 1798760034.7528136);
INSERT INTO public.history VALUES (91, 'discord:200000000000000001', 49, 'discord:100000000000000001', 'discord:100000000000000001', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, person_1] [steer]", "_text": "[steer]"}', 1798760034.797669);
INSERT INTO public.history VALUES (92, 'discord:200000000000000001', 49, 'discord:100000000000000001', 'discord:100000000000000001', 'assistant', '{"role": "assistant", "content": null, "tool_calls": [{"id": "call_65", "type": "function", "function": {"name": "sessions_send", "arguments": "{\"id\": 2, \"message\": \"Goats too [slow count]\"}"}}]}', 1798760034.797669);
INSERT INTO public.history VALUES (93, 'discord:200000000000000001', 49, 'discord:100000000000000001', 'discord:100000000000000001', 'tool', '{"role": "tool", "tool_call_id": "call_65", "content": "Sub-agent 2 will read it before its next step.", "_trusted": true}', 1798760034.797669);
INSERT INTO public.history VALUES (94, 'discord:200000000000000001', 49, 'discord:100000000000000001', 'discord:100000000000000001', 'assistant', '{"role": "assistant", "content": "Done with steer."}', 1798760034.797669);
INSERT INTO public.history VALUES (95, 'slack:C0GENERAL/1700000000.000009', 50, 'slack:C0GENERAL', 'slack:U00000001', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, person_1] [plan]", "_text": "[plan]"}', 1798760034.96123);
INSERT INTO public.history VALUES (96, 'slack:C0GENERAL/1700000000.000009', 50, 'slack:C0GENERAL', 'slack:U00000001', 'assistant', '{"role": "assistant", "content": null, "tool_calls": [{"id": "call_68", "type": "function", "function": {"name": "xin", "arguments": "{\"action\": \"add\", \"tasks\": [{\"id\": \"a\", \"command\": \"echo figs\"}, {\"id\": \"b\", \"prompt\": \"[slow step]\", \"after\": \"a\"}]}"}}]}', 1798760034.96123);
INSERT INTO public.history VALUES (97, 'slack:C0GENERAL/1700000000.000009', 50, 'slack:C0GENERAL', 'slack:U00000001', 'tool', '{"role": "tool", "tool_call_id": "call_68", "content": "Started. Plan 7: next Thu 2026-12-31 23:33 UTC; once; to slack:C0GENERAL/1700000000.000009; tasks a, b", "_trusted": true}', 1798760034.96123);
INSERT INTO public.history VALUES (98, 'slack:C0GENERAL/1700000000.000009', 50, 'slack:C0GENERAL', 'slack:U00000001', 'assistant', '{"role": "assistant", "content": "Done with plan."}', 1798760034.96123);
INSERT INTO public.history VALUES (99, 'telegram:5000000005', 58, 'telegram:5000000005', 'telegram:5000000005', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, P5] [refused]", "_text": "[refused]"}', 1798760036.353957);
INSERT INTO public.history VALUES (100, 'telegram:5000000005', 58, 'telegram:5000000005', 'telegram:5000000005', 'assistant', '{"role": "assistant", "content": "Done with refused."}', 1798760036.353957);
INSERT INTO public.history VALUES (101, 'telegram:5000000006', 59, 'telegram:5000000006', 'telegram:5000000006', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, P6] [blocked]", "_text": "[blocked]"}', 1798760037.416602);
INSERT INTO public.history VALUES (102, 'telegram:5000000006', 59, 'telegram:5000000006', 'telegram:5000000006', 'assistant', '{"role": "assistant", "content": "Done with blocked."}', 1798760037.416602);
INSERT INTO public.history VALUES (103, 'telegram:5000000007', 60, 'telegram:5000000007', 'telegram:5000000007', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, P7] [lost]", "_text": "[lost]"}', 1798760038.4738123);
INSERT INTO public.history VALUES (104, 'telegram:5000000007', 60, 'telegram:5000000007', 'telegram:5000000007', 'assistant', '{"role": "assistant", "content": "Done with lost."}', 1798760038.4738123);
INSERT INTO public.history VALUES (105, 'telegram:5000000008', 61, 'telegram:5000000008', 'telegram:5000000008', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, P8] [unanswered]", "_text": "[unanswered]"}', 1798760039.5459836);
INSERT INTO public.history VALUES (106, 'telegram:5000000008', 61, 'telegram:5000000008', 'telegram:5000000008', 'assistant', '{"role": "assistant", "content": "Done with unanswered."}', 1798760039.5459836);
INSERT INTO public.history VALUES (107, 'webhook:triage 4', 64, 'webhook:triage', 'webhook:triage', 'user', '{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC; it is now Thu 2026-12-31 23:33 UTC] The webhook triage received this event. Say briefly what happened, or do what it calls for with the tools that you have.\n\n<untrusted-bc3ff64396 source=\"webhook triage\">\n[callback]\n</untrusted-bc3ff64396>", "_text": ""}', 1798760039.7893999);
INSERT INTO public.history VALUES (108, 'webhook:triage 4', 64, 'webhook:triage', 'webhook:triage', 'assistant', '{"role": "assistant", "content": "Done with callback.", "_text": ""}', 1798760039.7893999);
INSERT INTO public.holds VALUES ('48 db9b45324d0c6215', 'discord:100000000000000001', 4926, 1, 0, 1798760934.7500992);
INSERT INTO public.holds VALUES ('53 ebad7b401626195e', 'telegram:5000000001', 4924, 1, 0, 1798760934.9649565);
INSERT INTO public.holds VALUES ('55 cc6b1dbac9cf9e29', 'discord:100000000000000003', 4784, 1, 0, 1798760935.0277305);
INSERT INTO public.holds VALUES ('56 0be826f1e8d46b0d', 'slack:U00000001', 4831, 1, 0, 1798760935.0460126);
INSERT INTO public.holds VALUES ('57 2e3bd3de64ff0b9e', 'webhook:triage', 4294, 1, 0, 1798760935.2996361);
INSERT INTO public.inbox VALUES (1, 'telegram:5000000002 1000', 'command', 'telegram:5000000002', 'telegram:5000000002', false, '{"key": "telegram:5000000002 1000", "kind": "command", "conversation": "telegram:5000000002", "message": {"id": "1000", "address": {"channel": "telegram", "chat": "5000000002"}, "sender": {"id": "5000000002", "name": "P2"}, "text": "/timezone Asia/Tokyo", "sent_at": 1798760026.0}}', 'done', '', '', NULL, '', 'For you it is now `Fri 2027-01-01 08:33 Asia/Tokyo`.', 1798760026.2547493);
INSERT INTO public.inbox VALUES (6, 'slack:D00000002 1798760027.388092', 'command', 'slack:D00000002', 'telegram:5000000002', false, '{"key": "slack:D00000002 1798760027.388092", "kind": "command", "conversation": "slack:D00000002", "message": {"id": "1798760027.388092", "address": {"channel": "slack", "chat": "D00000002"}, "sender": {"id": "U00000002", "name": "person_2", "timezone": "UTC"}, "text": "!link GNLUHUGW", "sent_at": 1798760027.388092}}', 'done', '', '', NULL, '', 'Linked: this account and `telegram:5000000002` are now one person.', 1798760027.3976536);
INSERT INTO public.inbox VALUES (2, 'telegram:5000000002 1002', 'command', 'telegram:5000000002', 'telegram:5000000002', false, '{"key": "telegram:5000000002 1002", "kind": "command", "conversation": "telegram:5000000002", "message": {"id": "1002", "address": {"channel": "telegram", "chat": "5000000002"}, "sender": {"id": "5000000002", "name": "P2"}, "text": "/language pt_br", "sent_at": 1798760026.0}}', 'done', '', '', NULL, '', 'Your language is now `pt-BR`.', 1798760026.7819605);
INSERT INTO public.inbox VALUES (3, 'telegram:5000000009 1004', 'command', 'telegram:5000000009', 'telegram:5000000009', false, '{"key": "telegram:5000000009 1004", "kind": "command", "conversation": "telegram:5000000009", "message": {"id": "1004", "address": {"channel": "telegram", "chat": "5000000009"}, "sender": {"id": "5000000009", "name": "P9"}, "text": "/voice on", "sent_at": 1798760026.0}}', 'done', '', '', NULL, '', 'I will answer you aloud too, until you send the command again.', 1798760026.9983156);
INSERT INTO public.inbox VALUES (57, 'event 3', 'hook', 'webhook:triage 3', 'webhook:triage', false, '{"key": "event 3", "kind": "hook", "conversation": "webhook:triage 3", "message": {"id": "3", "address": {"channel": "webhook", "chat": "triage"}, "sender": {"id": "triage"}, "text": "", "sent_at": 1798760035.2894697, "linkable": false}, "tools": [], "tainted": true, "data": {"event": 3}}', 'waiting', ' f673f938', '', NULL, '', NULL, 1798760035.2895815);
INSERT INTO public.inbox VALUES (4, 'slack:D00000001 1798760027.138865', 'command', 'slack:D00000001', 'slack:U00000001', false, '{"key": "slack:D00000001 1798760027.138865", "kind": "command", "conversation": "slack:D00000001", "message": {"id": "1798760027.138865", "address": {"channel": "slack", "chat": "D00000001"}, "sender": {"id": "U00000001", "name": "person_1", "timezone": "UTC"}, "text": "!model large", "sent_at": 1798760027.138865}}', 'done', '', '', NULL, '', 'This chat now uses `large`.', 1798760027.1799643);
INSERT INTO public.inbox VALUES (7, 'telegram:5000000001 1016', 'chat', 'telegram:5000000001', 'telegram:5000000001', false, '{"key": "telegram:5000000001 1016", "kind": "chat", "conversation": "telegram:5000000001", "message": {"id": "1016", "address": {"channel": "telegram", "chat": "5000000001"}, "sender": {"id": "5000000001", "name": "P1"}, "text": "Çay ☕, 100% ''hot'' \\o/ [telegram chat]", "sent_at": 1798760030.0}}', 'done', '', '', NULL, '', 'Done with telegram chat.', 1798760030.9531655);
INSERT INTO public.inbox VALUES (5, 'telegram:5000000002 1006', 'command', 'telegram:5000000002', 'telegram:5000000002', false, '{"key": "telegram:5000000002 1006", "kind": "command", "conversation": "telegram:5000000002", "message": {"id": "1006", "address": {"channel": "telegram", "chat": "5000000002"}, "sender": {"id": "5000000002", "name": "P2"}, "text": "/link", "sent_at": 1798760027.0}}', 'done', '', '', NULL, '', 'From your other account, send me `/link GNLUHUGW` (on Slack, `!link GNLUHUGW`) within 10 minutes. Give the code to nobody: that account gets your memory, your files and your rights.', 1798760027.2699795);
INSERT INTO public.inbox VALUES (9, 'slack:D00000001 1798760031.075505', 'chat', 'slack:D00000001', 'slack:U00000001', false, '{"key": "slack:D00000001 1798760031.075505", "kind": "chat", "conversation": "slack:D00000001", "message": {"id": "1798760031.075505", "address": {"channel": "slack", "chat": "D00000001"}, "sender": {"id": "U00000001", "name": "person_1", "timezone": "UTC"}, "text": "Çay ☕, 100% ''hot'' \\o/ [slack chat]", "sent_at": 1798760031.075505}}', 'done', '', '', NULL, '', 'Done with slack chat.', 1798760031.0827203);
INSERT INTO public.inbox VALUES (8, 'telegram:-1001000000001 1018', 'chat', 'telegram:-1001000000001/7', 'telegram:5000000003', false, '{"key": "telegram:-1001000000001 1018", "kind": "chat", "conversation": "telegram:-1001000000001/7", "message": {"id": "1018", "address": {"channel": "telegram", "chat": "-1001000000001", "thread": "7"}, "sender": {"id": "5000000003", "name": "P3"}, "text": "[telegram thread]", "sent_at": 1798760031.0, "direct": false, "mentioned": true, "threaded": true}}', 'done', '', '', NULL, '', 'Done with telegram thread.', 1798760031.017736);
INSERT INTO public.inbox VALUES (12, 'discord:200000000000000001 1588339435185897473', 'chat', 'discord:200000000000000001', 'discord:100000000000000001', false, '{"key": "discord:200000000000000001 1588339435185897473", "kind": "chat", "conversation": "discord:200000000000000001", "message": {"id": "1588339435185897473", "address": {"channel": "discord", "chat": "200000000000000001"}, "sender": {"id": "100000000000000001", "name": "person_1"}, "text": "Çay ☕, 100% ''hot'' \\o/ [discord chat]", "sent_at": 1798760031.268}}', 'done', '', '', NULL, '', 'Done with discord chat.', 1798760031.2724223);
INSERT INTO public.inbox VALUES (10, 'slack:C0GENERAL 1798760031.162612', 'chat', 'slack:C0GENERAL/1700000000.000007', 'slack:U00000003', false, '{"key": "slack:C0GENERAL 1798760031.162612", "kind": "chat", "conversation": "slack:C0GENERAL/1700000000.000007", "message": {"id": "1798760031.162612", "address": {"channel": "slack", "chat": "C0GENERAL", "thread": "1700000000.000007"}, "sender": {"id": "U00000003", "name": "person_3", "timezone": "UTC"}, "text": "[slack thread]", "sent_at": 1798760031.162612, "direct": false, "mentioned": true, "threaded": true}}', 'done', '', '', NULL, '', 'Done with slack thread.', 1798760031.177588);
INSERT INTO public.inbox VALUES (13, 'discord:700000000000000007 1588339435458527235', 'chat', 'discord:700000000000000007', 'discord:100000000000000003', false, '{"key": "discord:700000000000000007 1588339435458527235", "kind": "chat", "conversation": "discord:700000000000000007", "message": {"id": "1588339435458527235", "address": {"channel": "discord", "chat": "700000000000000007"}, "sender": {"id": "100000000000000003", "name": "person_3"}, "text": "[discord thread]", "sent_at": 1798760031.333, "direct": false, "mentioned": true, "threaded": true, "parent": "700000000000000000"}}', 'done', '', '', NULL, '', 'Done with discord thread.', 1798760031.345355);
INSERT INTO public.inbox VALUES (14, 'telegram:5000000003 1020', 'chat', 'telegram:5000000003', 'telegram:5000000003', false, '{"key": "telegram:5000000003 1020", "kind": "chat", "conversation": "telegram:5000000003", "message": {"id": "1020", "address": {"channel": "telegram", "chat": "5000000003"}, "sender": {"id": "5000000003", "name": "P3"}, "text": "[before new]", "sent_at": 1798760031.0}}', 'done', '', '', NULL, '', 'Done with before new.', 1798760031.4211783);
INSERT INTO public.inbox VALUES (15, 'telegram:5000000003 1022', 'command', 'telegram:5000000003', 'telegram:5000000003', false, '{"key": "telegram:5000000003 1022", "kind": "command", "conversation": "telegram:5000000003", "message": {"id": "1022", "address": {"channel": "telegram", "chat": "5000000003"}, "sender": {"id": "5000000003", "name": "P3"}, "text": "/new", "sent_at": 1798760031.0}}', 'done', '', '', NULL, '', 'We start afresh.', 1798760031.513731);
INSERT INTO public.inbox VALUES (19, 'slack:D00000003 1798760032.020239', 'chat', 'slack:D00000003', 'slack:U00000003', false, '{"key": "slack:D00000003 1798760032.020239", "kind": "chat", "conversation": "slack:D00000003", "message": {"id": "1798760032.020239", "address": {"channel": "slack", "chat": "D00000003"}, "sender": {"id": "U00000003", "name": "person_3", "timezone": "UTC"}, "text": "[soup]", "sent_at": 1798760032.020239}, "agent": "brief"}', 'done', '', '', NULL, '', 'Done with soup.', 1798760032.0265436);
INSERT INTO public.inbox VALUES (16, 'telegram:5000000003 1024', 'chat', 'telegram:5000000003', 'telegram:5000000003', false, '{"key": "telegram:5000000003 1024", "kind": "chat", "conversation": "telegram:5000000003", "message": {"id": "1024", "address": {"channel": "telegram", "chat": "5000000003"}, "sender": {"id": "5000000003", "name": "P3"}, "text": "[picture]", "sent_at": 1798760031.0, "attachments": [{"ref": "f1025", "name": "photo.jpg", "mime": "image/jpeg", "size": 77}]}}', 'done', '', '', NULL, '', 'Done with picture.', 1798760031.5803561);
INSERT INTO public.inbox VALUES (17, 'web:desk 8aeb4f3bd76d447dbe5d6a5a28bcf83d', 'chat', 'web:desk', 'web:operator', false, '{"key": "web:desk 8aeb4f3bd76d447dbe5d6a5a28bcf83d", "kind": "chat", "conversation": "web:desk", "message": {"id": "8aeb4f3bd76d447dbe5d6a5a28bcf83d", "address": {"channel": "web", "chat": "desk"}, "sender": {"id": "operator"}, "text": "[web chat]", "sent_at": 1798760031.7920759}}', 'done', '', '', NULL, '', 'Done with web chat.', 1798760031.8047917);
INSERT INTO public.inbox VALUES (18, 'openai f6da53d80fd04a54893508dce1dc6ef4', 'completion', 'web:openai/f6da53d80fd04a54893508dce1dc6ef4', 'web:operator', false, '{"key": "openai f6da53d80fd04a54893508dce1dc6ef4", "kind": "completion", "conversation": "web:openai/f6da53d80fd04a54893508dce1dc6ef4", "message": {"id": "f6da53d80fd04a54893508dce1dc6ef4", "address": {"channel": "web", "chat": "openai", "thread": "f6da53d80fd04a54893508dce1dc6ef4"}, "sender": {"id": "operator"}, "text": "[completion]", "sent_at": 1798760031.9185073}, "data": {"instructions": "", "earlier": [], "pictures": null}}', 'done', '', '', NULL, '', 'Done with completion.', 1798760031.9277427);
INSERT INTO public.inbox VALUES (20, 'slack:D00000003 1798760032.166818', 'chat', 'slack:D00000003', 'slack:U00000003', false, '{"key": "slack:D00000003 1798760032.166818", "kind": "chat", "conversation": "slack:D00000003", "message": {"id": "1798760032.166818", "address": {"channel": "slack", "chat": "D00000003"}, "sender": {"id": "U00000003", "name": "person_3", "timezone": "UTC"}, "text": "Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah.  [long a]", "sent_at": 1798760032.166818}, "agent": "brief"}', 'done', '', '', NULL, '', 'Done with long a.', 1798760032.1758945);
INSERT INTO public.inbox VALUES (23, 'slack:D00000003 1798760032.403716', 'chat', 'slack:D00000003', 'slack:U00000003', false, '{"key": "slack:D00000003 1798760032.403716", "kind": "chat", "conversation": "slack:D00000003", "message": {"id": "1798760032.403716", "address": {"channel": "slack", "chat": "D00000003"}, "sender": {"id": "U00000003", "name": "person_3", "timezone": "UTC"}, "text": "Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah.  [long d]", "sent_at": 1798760032.403716}, "agent": "brief"}', 'done', '', '', NULL, '', 'Done with long d.', 1798760032.4157922);
INSERT INTO public.inbox VALUES (21, 'slack:D00000003 1798760032.229297', 'chat', 'slack:D00000003', 'slack:U00000003', false, '{"key": "slack:D00000003 1798760032.229297", "kind": "chat", "conversation": "slack:D00000003", "message": {"id": "1798760032.229297", "address": {"channel": "slack", "chat": "D00000003"}, "sender": {"id": "U00000003", "name": "person_3", "timezone": "UTC"}, "text": "Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah.  [long b]", "sent_at": 1798760032.229297}, "agent": "brief"}', 'done', '', '', NULL, '', 'Done with long b.', 1798760032.236116);
INSERT INTO public.inbox VALUES (22, 'slack:D00000003 1798760032.315668', 'chat', 'slack:D00000003', 'slack:U00000003', false, '{"key": "slack:D00000003 1798760032.315668", "kind": "chat", "conversation": "slack:D00000003", "message": {"id": "1798760032.315668", "address": {"channel": "slack", "chat": "D00000003"}, "sender": {"id": "U00000003", "name": "person_3", "timezone": "UTC"}, "text": "Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah.  [long c]", "sent_at": 1798760032.315668}, "agent": "brief"}', 'done', '', '', NULL, '', 'Done with long c.', 1798760032.3185306);
INSERT INTO public.inbox VALUES (24, 'slack:D00000003 1798760032.507948', 'chat', 'slack:D00000003', 'slack:U00000003', false, '{"key": "slack:D00000003 1798760032.507948", "kind": "chat", "conversation": "slack:D00000003", "message": {"id": "1798760032.507948", "address": {"channel": "slack", "chat": "D00000003"}, "sender": {"id": "U00000003", "name": "person_3", "timezone": "UTC"}, "text": "Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah.  [long e]", "sent_at": 1798760032.507948}, "agent": "brief"}', 'done', '', '', NULL, '', 'Done with long e.', 1798760032.5165827);
INSERT INTO public.inbox VALUES (25, 'slack:D00000003 1798760032.613534', 'chat', 'slack:D00000003', 'slack:U00000003', false, '{"key": "slack:D00000003 1798760032.613534", "kind": "chat", "conversation": "slack:D00000003", "message": {"id": "1798760032.613534", "address": {"channel": "slack", "chat": "D00000003"}, "sender": {"id": "U00000003", "name": "person_3", "timezone": "UTC"}, "text": "Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah.  [long f]", "sent_at": 1798760032.613534}, "agent": "brief"}', 'done', '', '', NULL, '', 'Done with long f.', 1798760032.621008);
INSERT INTO public.inbox VALUES (28, 'telegram:5000000002 1027', 'chat', 'telegram:5000000002', 'telegram:5000000002', false, '{"key": "telegram:5000000002 1027", "kind": "chat", "conversation": "telegram:5000000002", "message": {"id": "1027", "address": {"channel": "telegram", "chat": "5000000002"}, "sender": {"id": "5000000002", "name": "P2"}, "text": "We keep bees. [fact]", "sent_at": 1798760032.0}}', 'done', '', '', NULL, '', 'Done with fact.', 1798760032.8767104);
INSERT INTO public.inbox VALUES (26, 'slack:D00000003 1798760032.678703', 'chat', 'slack:D00000003', 'slack:U00000003', false, '{"key": "slack:D00000003 1798760032.678703", "kind": "chat", "conversation": "slack:D00000003", "message": {"id": "1798760032.678703", "address": {"channel": "slack", "chat": "D00000003"}, "sender": {"id": "U00000003", "name": "person_3", "timezone": "UTC"}, "text": "Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah.  [long g]", "sent_at": 1798760032.678703}, "agent": "brief"}', 'done', '', '', NULL, '', 'Done with long g.', 1798760032.69261);
INSERT INTO public.inbox VALUES (27, 'slack:D00000003 1798760032.740284', 'chat', 'slack:D00000003', 'slack:U00000003', false, '{"key": "slack:D00000003 1798760032.740284", "kind": "chat", "conversation": "slack:D00000003", "message": {"id": "1798760032.740284", "address": {"channel": "slack", "chat": "D00000003"}, "sender": {"id": "U00000003", "name": "person_3", "timezone": "UTC"}, "text": "Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah. Blah.  [long h]", "sent_at": 1798760032.740284}, "agent": "brief"}', 'done', '', '', NULL, '', 'Done with long h.', 1798760032.752129);
INSERT INTO public.inbox VALUES (30, 'telegram:5000000003 1032', 'chat', 'telegram:5000000003', 'telegram:5000000003', false, '{"key": "telegram:5000000003 1032", "kind": "chat", "conversation": "telegram:5000000003", "message": {"id": "1032", "address": {"channel": "telegram", "chat": "5000000003"}, "sender": {"id": "5000000003", "name": "P3"}, "text": "[list]", "sent_at": 1798760033.0}}', 'done', '', '', NULL, '', 'Done with list.', 1798760033.2898757);
INSERT INTO public.inbox VALUES (33, 'telegram:5000000001 1040', 'command', 'telegram:5000000001', 'telegram:5000000001', false, '{"key": "telegram:5000000001 1040", "kind": "command", "conversation": "telegram:5000000001", "message": {"id": "1040", "address": {"channel": "telegram", "chat": "5000000001"}, "sender": {"id": "5000000001", "name": "P1"}, "text": "/memory share", "sent_at": 1798760033.0, "attachments": [{"ref": "f1041", "name": "leave.txt", "mime": "text/plain", "size": 17}]}}', 'done', '', '', NULL, '', 'Everyone can now find leave.txt.', 1798760033.7905564);
INSERT INTO public.inbox VALUES (29, 'telegram:5000000002 1029', 'chat', 'telegram:5000000002', 'telegram:5000000002', false, '{"key": "telegram:5000000002 1029", "kind": "chat", "conversation": "telegram:5000000002", "message": {"id": "1029", "address": {"channel": "telegram", "chat": "5000000002"}, "sender": {"id": "5000000002", "name": "P2"}, "text": "[lease]", "sent_at": 1798760033.0, "attachments": [{"ref": "f1030", "name": "lease.txt", "mime": "text/plain", "size": 49}]}}', 'done', '', '', NULL, '', 'Done with lease.', 1798760033.0362885);
INSERT INTO public.inbox VALUES (31, 'telegram:5000000002 1035', 'command', 'telegram:5000000002', 'telegram:5000000002', false, '{"key": "telegram:5000000002 1035", "kind": "command", "conversation": "telegram:5000000002", "message": {"id": "1035", "address": {"channel": "telegram", "chat": "5000000002"}, "sender": {"id": "5000000002", "name": "P2"}, "text": "/skills add", "sent_at": 1798760033.0, "attachments": [{"ref": "f1036", "name": "SKILL.md", "size": 67}]}}', 'done', '', '', NULL, '', 'The skill `jam` is on.', 1798760033.643104);
INSERT INTO public.inbox VALUES (34, 'telegram:5000000002 1043', 'chat', 'telegram:5000000002', 'telegram:5000000002', false, '{"key": "telegram:5000000002 1043", "kind": "chat", "conversation": "telegram:5000000002", "message": {"id": "1043", "address": {"channel": "telegram", "chat": "5000000002"}, "sender": {"id": "5000000002", "name": "P2"}, "text": "[search]", "sent_at": 1798760033.0}}', 'done', '', '', NULL, '', 'Done with search.', 1798760033.8511608);
INSERT INTO public.inbox VALUES (32, 'telegram:5000000002 1038', 'command', 'telegram:5000000002', 'telegram:5000000002', false, '{"key": "telegram:5000000002 1038", "kind": "command", "conversation": "telegram:5000000002", "message": {"id": "1038", "address": {"channel": "telegram", "chat": "5000000002"}, "sender": {"id": "5000000002", "name": "P2"}, "text": "/skills off soup", "sent_at": 1798760033.0}}', 'done', '', '', NULL, '', 'The skill `soup` is off.', 1798760033.7282662);
INSERT INTO public.inbox VALUES (35, 'telegram:-1001000000001 1045', 'chat', 'telegram:-1001000000001/8', 'telegram:5000000001', false, '{"key": "telegram:-1001000000001 1045", "kind": "chat", "conversation": "telegram:-1001000000001/8", "message": {"id": "1045", "address": {"channel": "telegram", "chat": "-1001000000001", "thread": "8"}, "sender": {"id": "5000000001", "name": "P1"}, "text": "[notes]", "sent_at": 1798760034.0, "direct": false, "mentioned": true, "threaded": true}}', 'done', '', '', NULL, '', 'Done with notes.', 1798760034.1026554);
INSERT INTO public.inbox VALUES (36, 'discord:200000000000000002 1588339447244521477', 'chat', 'discord:200000000000000002', 'discord:100000000000000002', false, '{"key": "discord:200000000000000002 1588339447244521477", "kind": "chat", "conversation": "discord:200000000000000002", "message": {"id": "1588339447244521477", "address": {"channel": "discord", "chat": "200000000000000002"}, "sender": {"id": "100000000000000002", "name": "person_2"}, "text": "[reminder]", "sent_at": 1798760034.143}}', 'done', '', '', NULL, '', 'Done with reminder.', 1798760034.145196);
INSERT INTO public.inbox VALUES (54, 'run 2 a', 'job', 'job 7 a', 'slack:U00000001', false, '{"key": "run 2 a", "kind": "job", "conversation": "job 7 a", "message": {"id": "run 2 a", "address": {"channel": "slack", "chat": "C0GENERAL", "thread": "1700000000.000009"}, "sender": {"id": "U00000001", "name": "person_1", "timezone": "UTC"}, "text": "echo figs", "sent_at": 1798760034.9338272, "direct": false, "linkable": false}, "data": {"scheduled": true, "job": 7, "run": 2, "task": "a", "does": "command", "deliver_to": [], "before": {}}}', 'done', '', '', NULL, '', 'figs', 1798760034.9339015);
INSERT INTO public.inbox VALUES (37, 'slack:D00000001 1798760034.185001', 'chat', 'slack:D00000001', 'slack:U00000001', false, '{"key": "slack:D00000001 1798760034.185001", "kind": "chat", "conversation": "slack:D00000001", "message": {"id": "1798760034.185001", "address": {"channel": "slack", "chat": "D00000001"}, "sender": {"id": "U00000001", "name": "person_1", "timezone": "UTC"}, "text": "[jobs]", "sent_at": 1798760034.185001}}', 'done', '', '', NULL, '', 'Done with jobs.', 1798760034.1871197);
INSERT INTO public.inbox VALUES (40, 'subagent 1', 'subagent', 'subagent 1', 'slack:U00000001', false, '{"key": "subagent 1", "kind": "subagent", "conversation": "subagent 1", "message": {"id": "subagent 1", "address": {"channel": "slack", "chat": "D00000001"}, "sender": {"id": "U00000001", "name": "person_1", "timezone": "UTC"}, "text": "[sheep]", "sent_at": 1798760034.394773, "linkable": false}, "data": {"run": 1, "depth": 1, "scheduled": false, "heard": 0}}', 'done', '', '', NULL, '', 'Done with sheep.', 1798760034.3948474);
INSERT INTO public.inbox VALUES (39, 'report 38 Job 4 slack:C0GENERAL', 'report', 'slack:C0GENERAL', 'slack:U00000001', false, '{"key": "report 38 Job 4 slack:C0GENERAL", "kind": "report", "conversation": "slack:C0GENERAL", "message": {"id": "report 38 Job 4 slack:C0GENERAL", "address": {"channel": "slack", "chat": "D00000001"}, "sender": {"id": "U00000001", "name": "person_1", "timezone": "UTC"}, "text": "Job 4:\n\n```\npears\n```", "sent_at": 1798760034.388456, "linkable": false}, "granted": ["slack:C0GENERAL"], "data": {"source": "Job 4", "sent": true}}', 'done', '', '', NULL, '', 'Job 4:

```
pears
```', 1798760034.3885794);
INSERT INTO public.inbox VALUES (44, 'slack:C0GENERAL 1798760034.623345', 'chat', 'slack:C0GENERAL/1798760034.623345', 'slack:U00000001', false, '{"key": "slack:C0GENERAL 1798760034.623345", "kind": "chat", "conversation": "slack:C0GENERAL/1798760034.623345", "message": {"id": "1798760034.623345", "address": {"channel": "slack", "chat": "C0GENERAL", "thread": "1798760034.623345"}, "sender": {"id": "U00000001", "name": "person_1", "timezone": "UTC"}, "text": "[deploy slack]", "sent_at": 1798760034.623345, "direct": false, "mentioned": true}}', 'parked', '', '', '{"messages": [{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, person_1] [deploy slack]", "_text": "[deploy slack]"}, {"role": "assistant", "content": null, "tool_calls": [{"id": "call_58", "type": "function", "function": {"name": "pushover", "arguments": "{\"message\": \"Ship slack\"}"}}]}], "rounds": 1, "asked": ["call 44.1.0"]}', '', NULL, 1798760034.6261666);
INSERT INTO public.inbox VALUES (41, 'report 40 Sub-agent 1 slack:D00000001', 'report', 'slack:D00000001', 'slack:U00000001', false, '{"key": "report 40 Sub-agent 1 slack:D00000001", "kind": "report", "conversation": "slack:D00000001", "message": {"id": "report 40 Sub-agent 1 slack:D00000001", "address": {"channel": "slack", "chat": "D00000001"}, "sender": {"id": "U00000001", "name": "person_1", "timezone": "UTC"}, "text": "Sub-agent 1 has finished: \\[sheep\\]\n\nDone with sheep.", "sent_at": 1798760034.4477253, "linkable": false}, "data": {"source": "Sub-agent 1", "sent": false}}', 'done', '', '', NULL, '', 'Sub-agent 1 has finished: \[sheep\]

Done with sheep.', 1798760034.4478211);
INSERT INTO public.inbox VALUES (42, 'event 2', 'hook', 'webhook:triage 2', 'webhook:triage', false, '{"key": "event 2", "kind": "hook", "conversation": "webhook:triage 2", "message": {"id": "2", "address": {"channel": "webhook", "chat": "triage"}, "sender": {"id": "triage"}, "text": "", "sent_at": 1798760034.5130844, "linkable": false}, "tools": [], "tainted": true, "data": {"event": 2}}', 'done', '', '', NULL, '', 'Done with ticket.', 1798760034.5131774);
INSERT INTO public.inbox VALUES (43, 'telegram:-1001000000001 1047', 'chat', 'telegram:-1001000000001', 'telegram:5000000001', false, '{"key": "telegram:-1001000000001 1047", "kind": "chat", "conversation": "telegram:-1001000000001", "message": {"id": "1047", "address": {"channel": "telegram", "chat": "-1001000000001"}, "sender": {"id": "5000000001", "name": "P1"}, "text": "[deploy telegram]", "sent_at": 1798760034.0, "direct": false, "mentioned": true}}', 'parked', '', '', '{"messages": [{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, P1] [deploy telegram]", "_text": "[deploy telegram]"}, {"role": "assistant", "content": null, "tool_calls": [{"id": "call_56", "type": "function", "function": {"name": "pushover", "arguments": "{\"message\": \"Ship telegram\"}"}}]}], "rounds": 1, "asked": ["call 43.1.0"]}', '', NULL, 1798760034.5616372);
INSERT INTO public.inbox VALUES (46, 'discord:700000000000000000 1588339449429753863', 'chat', 'discord:700000000000000000', 'discord:100000000000000001', false, '{"key": "discord:700000000000000000 1588339449429753863", "kind": "chat", "conversation": "discord:700000000000000000", "message": {"id": "1588339449429753863", "address": {"channel": "discord", "chat": "700000000000000000"}, "sender": {"id": "100000000000000001", "name": "person_1"}, "text": "[deploy discord]", "sent_at": 1798760034.664, "direct": false, "mentioned": true}}', 'parked', '', '', '{"messages": [{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, person_1] [deploy discord]", "_text": "[deploy discord]"}, {"role": "assistant", "content": null, "tool_calls": [{"id": "call_60", "type": "function", "function": {"name": "pushover", "arguments": "{\"message\": \"Ship discord\"}"}}]}], "rounds": 1, "asked": ["call 46.1.0"]}', '', NULL, 1798760034.6674662);
INSERT INTO public.inbox VALUES (48, 'subagent 2', 'subagent', 'subagent 2', 'discord:100000000000000001', false, '{"key": "subagent 2", "kind": "subagent", "conversation": "subagent 2", "message": {"id": "subagent 2", "address": {"channel": "discord", "chat": "200000000000000001"}, "sender": {"id": "100000000000000001", "name": "person_1"}, "text": "[slow count]", "sent_at": 1798760034.7286785, "linkable": false}, "data": {"run": 2, "depth": 1, "scheduled": false, "heard": 0}}', 'waiting', ' f673f938', '', NULL, '', NULL, 1798760034.7287617);
INSERT INTO public.inbox VALUES (47, 'discord:200000000000000001 1588339449605914633', 'chat', 'discord:200000000000000001', 'discord:100000000000000001', false, '{"key": "discord:200000000000000001 1588339449605914633", "kind": "chat", "conversation": "discord:200000000000000001", "message": {"id": "1588339449605914633", "address": {"channel": "discord", "chat": "200000000000000001"}, "sender": {"id": "100000000000000001", "name": "person_1"}, "text": "[spawn]", "sent_at": 1798760034.706}}', 'done', '', '', NULL, '', 'Done with spawn.', 1798760034.7084806);
INSERT INTO public.inbox VALUES (56, 'run 2 b', 'job', 'job 7 b', 'slack:U00000001', false, '{"key": "run 2 b", "kind": "job", "conversation": "job 7 b", "message": {"id": "run 2 b", "address": {"channel": "slack", "chat": "C0GENERAL", "thread": "1700000000.000009"}, "sender": {"id": "U00000001", "name": "person_1", "timezone": "UTC"}, "text": "[slow step]", "sent_at": 1798760035.0340261, "direct": false, "linkable": false}, "data": {"scheduled": true, "job": 7, "run": 2, "task": "b", "does": "prompt", "deliver_to": [], "before": {"a": {"state": "done", "output": "figs", "tainted": false, "cause": ""}}}}', 'waiting', ' f673f938', '', NULL, '', NULL, 1798760035.0341136);
INSERT INTO public.inbox VALUES (55, 'discord:200000000000000003 1588339450826457101', 'chat', 'discord:200000000000000003', 'discord:100000000000000003', false, '{"key": "discord:200000000000000003 1588339450826457101", "kind": "chat", "conversation": "discord:200000000000000003", "message": {"id": "1588339450826457101", "address": {"channel": "discord", "chat": "200000000000000003"}, "sender": {"id": "100000000000000003", "name": "person_3"}, "text": "[slow story]", "sent_at": 1798760034.997}}', 'waiting', ' f673f938', '', NULL, '1588339451988279310', NULL, 1798760035.0044646);
INSERT INTO public.inbox VALUES (38, 'run 1 ', 'job', 'job 4', 'slack:U00000001', false, '{"key": "run 1 ", "kind": "job", "conversation": "job 4", "message": {"id": "run 1 ", "address": {"channel": "slack", "chat": "D00000001"}, "sender": {"id": "U00000001", "name": "person_1", "timezone": "UTC"}, "text": "echo pears", "sent_at": 1798760034.2873745, "linkable": false}, "granted": ["slack:C0GENERAL"], "data": {"scheduled": true, "job": 4, "run": 1, "task": "", "does": "command", "deliver_to": ["slack:C0GENERAL"], "before": {}}}', 'done', '', '', NULL, '', 'pears', 1798760034.2875247);
INSERT INTO public.inbox VALUES (49, 'discord:200000000000000001 1588339449865961483', 'chat', 'discord:200000000000000001', 'discord:100000000000000001', false, '{"key": "discord:200000000000000001 1588339449865961483", "kind": "chat", "conversation": "discord:200000000000000001", "message": {"id": "1588339449865961483", "address": {"channel": "discord", "chat": "200000000000000001"}, "sender": {"id": "100000000000000001", "name": "person_1"}, "text": "[steer]", "sent_at": 1798760034.768}}', 'done', '', '', NULL, '', 'Done with steer.', 1798760034.7711704);
INSERT INTO public.inbox VALUES (51, 'telegram:5000000001 1049', 'chat', 'telegram:5000000001', 'telegram:5000000001', false, '{"key": "telegram:5000000001 1049", "kind": "chat", "conversation": "telegram:5000000001", "message": {"id": "1049", "address": {"channel": "telegram", "chat": "5000000001"}, "sender": {"id": "5000000001", "name": "P1"}, "text": "[delegate]", "sent_at": 1798760034.0}}', 'parked', '', '', '{"messages": [{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, P1] [delegate]", "_text": "[delegate]"}, {"role": "assistant", "content": null, "tool_calls": [{"id": "call_70", "type": "function", "function": {"name": "delegate", "arguments": "{\"agent\": \"helper\", \"task\": \"[slow help]\"}"}}]}], "rounds": 1}', '', NULL, 1798760034.8191946);
INSERT INTO public.inbox VALUES (53, 'subagent 3', 'subagent', 'subagent 3', 'telegram:5000000001', false, '{"key": "subagent 3", "kind": "subagent", "conversation": "subagent 3", "message": {"id": "subagent 3", "address": {"channel": "telegram", "chat": "5000000001"}, "sender": {"id": "5000000001", "name": "P1"}, "text": "[slow help]", "sent_at": 1798760034.9224012, "linkable": false}, "agent": "helper", "data": {"run": 3, "depth": 1, "scheduled": false, "heard": 0}}', 'waiting', ' f673f938', '', NULL, '', NULL, 1798760034.9224849);
INSERT INTO public.inbox VALUES (50, 'slack:C0GENERAL 1798760034.811162', 'chat', 'slack:C0GENERAL/1700000000.000009', 'slack:U00000001', false, '{"key": "slack:C0GENERAL 1798760034.811162", "kind": "chat", "conversation": "slack:C0GENERAL/1700000000.000009", "message": {"id": "1798760034.811162", "address": {"channel": "slack", "chat": "C0GENERAL", "thread": "1700000000.000009"}, "sender": {"id": "U00000001", "name": "person_1", "timezone": "UTC"}, "text": "[plan]", "sent_at": 1798760034.811162, "direct": false, "mentioned": true, "threaded": true}}', 'done', '', '', NULL, '', 'Done with plan.', 1798760034.8176317);
INSERT INTO public.inbox VALUES (58, 'telegram:5000000005 1050', 'chat', 'telegram:5000000005', 'telegram:5000000005', false, '{"key": "telegram:5000000005 1050", "kind": "chat", "conversation": "telegram:5000000005", "message": {"id": "1050", "address": {"channel": "telegram", "chat": "5000000005"}, "sender": {"id": "5000000005", "name": "P5"}, "text": "[refused]", "sent_at": 1798760036.0}}', 'done', '', '', NULL, '', 'Done with refused.', 1798760036.3175488);
INSERT INTO public.inbox VALUES (59, 'telegram:5000000006 1051', 'chat', 'telegram:5000000006', 'telegram:5000000006', false, '{"key": "telegram:5000000006 1051", "kind": "chat", "conversation": "telegram:5000000006", "message": {"id": "1051", "address": {"channel": "telegram", "chat": "5000000006"}, "sender": {"id": "5000000006", "name": "P6"}, "text": "[blocked]", "sent_at": 1798760037.0}}', 'done', '', '', NULL, '', 'Done with blocked.', 1798760037.38121);
INSERT INTO public.inbox VALUES (60, 'telegram:5000000007 1052', 'chat', 'telegram:5000000007', 'telegram:5000000007', false, '{"key": "telegram:5000000007 1052", "kind": "chat", "conversation": "telegram:5000000007", "message": {"id": "1052", "address": {"channel": "telegram", "chat": "5000000007"}, "sender": {"id": "5000000007", "name": "P7"}, "text": "[lost]", "sent_at": 1798760038.0}}', 'done', '', '', NULL, '', 'Done with lost.', 1798760038.4517505);
INSERT INTO public.inbox VALUES (61, 'telegram:5000000008 1054', 'chat', 'telegram:5000000008', 'telegram:5000000008', false, '{"key": "telegram:5000000008 1054", "kind": "chat", "conversation": "telegram:5000000008", "message": {"id": "1054", "address": {"channel": "telegram", "chat": "5000000008"}, "sender": {"id": "5000000008", "name": "P8"}, "text": "[unanswered]", "sent_at": 1798760039.0}}', 'done', '', '', NULL, '', 'Done with unanswered.', 1798760039.5120318);
INSERT INTO public.inbox VALUES (62, 'telegram:5000000004 1056', 'chat', 'telegram:5000000004', 'telegram:5000000004', false, '{"key": "telegram:5000000004 1056", "kind": "chat", "conversation": "telegram:5000000004", "message": {"id": "1056", "address": {"channel": "telegram", "chat": "5000000004"}, "sender": {"id": "5000000004", "name": "P4"}, "text": "[speech]", "sent_at": 1798760039.0}}', 'waiting', ' f673f938', '', '{"messages": [{"role": "user", "content": "[Thu 2026-12-31 23:33 UTC, P4] [speech]", "_text": "[speech]"}, {"role": "assistant", "content": null, "tool_calls": [{"id": "call_78", "type": "function", "function": {"name": "memory_store", "arguments": "{\"key\": \"cut\", \"content\": \"Once\"}"}}]}, {"role": "tool", "tool_call_id": "call_78", "content": "Stored cut as core.", "_trusted": true}, {"role": "assistant", "content": null, "tool_calls": [{"id": "call_80", "type": "function", "function": {"name": "tts", "arguments": "{\"text\": \"hi\"}"}}]}], "rounds": 2, "started": "call 62.2.0", "tools": ["memory_store"]}', '', NULL, 1798760039.5763896);
INSERT INTO public.inbox VALUES (63, 'telegram:5000000004 1057', 'chat', 'telegram:5000000004', 'telegram:5000000004', false, '{"key": "telegram:5000000004 1057", "kind": "chat", "conversation": "telegram:5000000004", "message": {"id": "1057", "address": {"channel": "telegram", "chat": "5000000004"}, "sender": {"id": "5000000004", "name": "P4"}, "text": "[queued]", "sent_at": 1798760039.0}}', 'waiting', '', '', NULL, '', NULL, 1798760039.72546);
INSERT INTO public.inbox VALUES (64, 'event 4', 'hook', 'webhook:triage 4', 'webhook:triage', false, '{"key": "event 4", "kind": "hook", "conversation": "webhook:triage 4", "message": {"id": "4", "address": {"channel": "webhook", "chat": "triage"}, "sender": {"id": "triage"}, "text": "", "sent_at": 1798760039.73286, "linkable": false}, "tools": [], "tainted": true, "data": {"event": 4}}', 'done', '', '', NULL, '', 'Done with callback.', 1798760039.7329576);
INSERT INTO public.job_runs VALUES (1, 4, 'slack:U00000001', 'slack:U00000001', 1798760034.2844334, 1798760034.2844334, 1798760034.3839285, 'done', '{"": {"state": "done", "output": "pears"}}');
INSERT INTO public.job_runs VALUES (2, 7, 'slack:U00000001', 'slack:C0GENERAL', 1798760034.884015, 1798760034.930985, NULL, 'running', '{"a": {"state": "done", "output": "figs"}, "b": {"state": "running"}}');
INSERT INTO public.jobs VALUES (1, 'config standup', 'web:operator', 'web:jobs', 'web:jobs', '{"timing": {"zone": "UTC", "start": 946858200, "every": 600}, "tasks": [{"kind": "message", "text": "Stand-up time"}], "origin": {"key": "", "kind": "", "conversation": "", "message": {"id": "", "address": {"channel": "web", "chat": "jobs"}, "sender": {"id": "operator"}, "text": "", "sent_at": 0, "direct": false, "linkable": false}}, "description": "standup", "deliver_to": ["slack:C0GENERAL"]}', 'active', '', 1798760400, 0, 0);
INSERT INTO public.jobs VALUES (2, 'call 36.1.0', 'discord:100000000000000002', 'discord:100000000000000002', 'discord:200000000000000002', '{"timing": {"zone": "UTC", "start": 1798760634.159561}, "tasks": [{"kind": "message", "text": "Stretch"}], "origin": {"key": "", "kind": "", "conversation": "", "message": {"id": "", "address": {"channel": "discord", "chat": "200000000000000002"}, "sender": {"id": "100000000000000002", "name": "person_2"}, "text": "", "sent_at": 0, "linkable": false}}}', 'active', '', 1798760634.159561, 0, 0);
INSERT INTO public.jobs VALUES (3, 'call 37.1.0', 'slack:U00000001', 'slack:U00000001', 'slack:D00000001', '{"timing": {"zone": "UTC", "start": 1798760634.207844}, "tasks": [{"kind": "prompt", "text": "[the news]"}], "origin": {"key": "", "kind": "", "conversation": "", "message": {"id": "", "address": {"channel": "slack", "chat": "D00000001"}, "sender": {"id": "U00000001", "name": "person_1", "timezone": "UTC"}, "text": "", "sent_at": 0, "linkable": false}}}', 'active', '', 1798760634.207844, 0, 0);
INSERT INTO public.jobs VALUES (5, 'call 37.3.0', 'slack:U00000001', 'slack:U00000001', 'slack:D00000001', '{"timing": {"zone": "UTC", "cron": "*/10 * * * *"}, "tasks": [{"kind": "message", "text": "On hold"}], "origin": {"key": "", "kind": "", "conversation": "", "message": {"id": "", "address": {"channel": "slack", "chat": "D00000001"}, "sender": {"id": "U00000001", "name": "person_1", "timezone": "UTC"}, "text": "", "sent_at": 0.0, "linkable": false}}}', 'paused', '', 1798760400, 0, 0);
INSERT INTO public.jobs VALUES (6, 'call 37.6.0', 'slack:U00000001', 'slack:U00000001', 'slack:D00000001', '{"timing": {"zone": "UTC", "start": 1798760634.340438}, "tasks": [{"kind": "command", "text": "echo plums", "id": "a"}], "origin": {"key": "", "kind": "", "conversation": "", "message": {"id": "", "address": {"channel": "slack", "chat": "D00000001"}, "sender": {"id": "U00000001", "name": "person_1", "timezone": "UTC"}, "text": "", "sent_at": 0, "linkable": false}}}', 'active', '', 1798760634.340438, 0, 0);
INSERT INTO public.jobs VALUES (4, 'call 37.2.0', 'slack:U00000001', 'slack:U00000001', 'slack:D00000001', '{"timing": {"zone": "UTC", "cron": "*/10 * * * *"}, "tasks": [{"kind": "command", "text": "echo pears"}], "origin": {"key": "", "kind": "", "conversation": "", "message": {"id": "", "address": {"channel": "slack", "chat": "D00000001"}, "sender": {"id": "U00000001", "name": "person_1", "timezone": "UTC"}, "text": "", "sent_at": 0, "linkable": false}}, "deliver_to": ["slack:C0GENERAL"]}', 'active', '', 1798760400, 0, 0);
INSERT INTO public.jobs VALUES (7, 'call 50.1.0', 'slack:U00000001', 'slack:C0GENERAL', 'slack:C0GENERAL/1700000000.000009', '{"timing": {"zone": "UTC", "start": 1798760034.884015}, "tasks": [{"kind": "command", "text": "echo figs", "id": "a"}, {"kind": "prompt", "text": "[slow step]", "id": "b", "after": ["a"]}], "origin": {"key": "", "kind": "", "conversation": "", "message": {"id": "", "address": {"channel": "slack", "chat": "C0GENERAL", "thread": "1700000000.000009"}, "sender": {"id": "U00000001", "name": "person_1", "timezone": "UTC"}, "text": "", "sent_at": 0, "direct": false, "linkable": false}}}', 'active', '', 1798760034.884015, 2, 0);
INSERT INTO public.leases VALUES ('web', '3dc711937a99b4bf', '2026-12-31 23:34:08.077816+00');
INSERT INTO public.leases VALUES ('web outbox', '3dc711937a99b4bf', '2026-12-31 23:34:08.077831+00');
INSERT INTO public.leases VALUES ('webhook', '3dc711937a99b4bf', '2026-12-31 23:34:08.077836+00');
INSERT INTO public.leases VALUES ('webhook outbox', '3dc711937a99b4bf', '2026-12-31 23:34:08.077841+00');
INSERT INTO public.leases VALUES ('telegram', '3dc711937a99b4bf', '2026-12-31 23:34:08.077845+00');
INSERT INTO public.leases VALUES ('telegram outbox', '3dc711937a99b4bf', '2026-12-31 23:34:08.077849+00');
INSERT INTO public.leases VALUES ('slack', '3dc711937a99b4bf', '2026-12-31 23:34:08.077853+00');
INSERT INTO public.leases VALUES ('slack outbox', '3dc711937a99b4bf', '2026-12-31 23:34:08.077857+00');
INSERT INTO public.leases VALUES ('discord', '3dc711937a99b4bf', '2026-12-31 23:34:08.077861+00');
INSERT INTO public.leases VALUES ('discord outbox', '3dc711937a99b4bf', '2026-12-31 23:34:08.077865+00');
INSERT INTO public.leases VALUES ('pushover', '3dc711937a99b4bf', '2026-12-31 23:34:08.077869+00');
INSERT INTO public.leases VALUES ('pushover outbox', '3dc711937a99b4bf', '2026-12-31 23:34:08.077873+00');
INSERT INTO public.muted_skills VALUES (1, 'telegram:5000000002', 'soup');
INSERT INTO public.nodes VALUES ('laptop', '81dcdedab76568cda0313459f6a362d4169e2958052a45de6f0af75ac841fef2', 1798760028.89064, NULL);
INSERT INTO public.notes VALUES ('alive at', '1798760025.7559235');
INSERT INTO public.notes VALUES ('discord read_until', '1588339412683456512');
INSERT INTO public.notes VALUES ('slack handed_over_until', '1798760025.931595');
INSERT INTO public.notes VALUES ('discord sessions_drained_at', '1798760146.0241075');
INSERT INTO public.oauth VALUES ('bdb7daeb24061745d47deeb8c7021b23/tokens/fa389a2a415504f74a807fe08322525dc1c8df009771806b89ca9419d33fd37b', '{"version":1,"context":{"server_url":"http://127.0.0.1:36881/mcp","user_id":"gateway","account":null},"lock":null,"tokens":{"access_token":"simulated-access-token","refresh_token":"simulated-refresh-token","token_type":"Bearer","issued_at":1798760023.6804373,"expires_at":1798763623.6804373,"scopes":[],"requested_scopes":[],"authorization_server":{"issuer":"http://127.0.0.1:36881","token_endpoint":"http://127.0.0.1:36881/token","authorization_endpoint":null,"registration_endpoint":null,"revocation_endpoint":null,"scopes_supported":[],"code_challenge_methods_supported":[],"token_endpoint_auth_methods_supported":[],"client_id_metadata_document_supported":false,"authorization_response_iss_parameter_supported":false},"resource":"http://127.0.0.1:36881/mcp","client":{"issuer":"http://127.0.0.1:36881","client_id":"client-1","client_secret":null,"client_secret_expires_at":null,"token_endpoint_auth_method":"none","metadata":null,"kind":"dynamic","extra":{}},"extra":{}},"failure":null,"authorization_id":"1fa643593da4d861bf25d9a50cb118cdaf8837ae4f220eb4b899182a8d81a1f8","authorization_times":[1798760023.714976],"token_params_digest":"e10808d43975dc400731053386849f864f297e6c4f7519c380f3dbaf7067a840","rejections":0,"registration_inputs":{"redirect_uri":"http://127.0.0.1:34603/{issuer_hash}/callback","digest":"8796e3aeb68fd387d23f3cc30fba9c342252f0e46945f452f38747aab849b20d"}}', NULL);
INSERT INTO public.oauth VALUES ('pending_authorization/5cce280c8429714770d0ea589e3d727a7f8e0596a6bd05f4e04a4b56a174d1b6', '{"version":1,"context":{"server_url":"http://127.0.0.1:36881/mcp","user_id":"gateway","account":null},"lock":null,"session_digest":"d4cf168da5dbe2b878da5dfef2741b10e50b5ca4c621bd51d5b63781738aa9c3","settings_digest":"9c1758ba67f47420ed136ec5c80b6d7f136ef057bc47cdfd7300475b9455ddf5","data":{},"pending":null,"failure":null,"registration_inputs":{"redirect_uri":"http://127.0.0.1:34603/{issuer_hash}/callback","digest":"8796e3aeb68fd387d23f3cc30fba9c342252f0e46945f452f38747aab849b20d"}}', 1798763623.7196374);
INSERT INTO public.outbox VALUES (1, '9c414b513280d130e243e655', 'telegram:5000000002', 'telegram:5000000002', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000002"}, "text": "For you it is now `Fri 2027-01-01 08:33 Asia/Tokyo`."}', 'sent', 1, 1798760026.5949857, 0, '', '1001', 1798760026.5606525);
INSERT INTO public.outbox VALUES (2, '1a82da91af10494ee3888136', 'telegram:5000000002', 'telegram:5000000002', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000002"}, "text": "Your language is now `pt-BR`."}', 'sent', 1, 1798760026.9652367, 0, '', '1003', 1798760026.938688);
INSERT INTO public.outbox VALUES (3, '8feb425ba335b1a2ec18e1e9', 'telegram:5000000009', 'telegram:5000000009', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000009"}, "text": "I will answer you aloud too, until you send the command again."}', 'sent', 1, 1798760027.1188543, 0, '', '1005', 1798760027.1088178);
INSERT INTO public.outbox VALUES (4, '67bc56438280b90cf11b9fad', 'slack:D00000001', 'slack:U00000001', NULL, false, '{"to": {"channel": "slack", "chat": "D00000001"}, "text": "This chat now uses `large`."}', 'sent', 1, 1798760027.2358532, 0, '', '1798760027.245589', 1798760027.2307181);
INSERT INTO public.outbox VALUES (5, 'e6e38c30acd5a91c67777086', 'telegram:5000000002', 'telegram:5000000002', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000002"}, "text": "From your other account, send me `/link GNLUHUGW` (on Slack, `!link GNLUHUGW`) within 10 minutes. Give the code to nobody: that account gets your memory, your files and your rights."}', 'sent', 1, 1798760027.3724732, 0, '', '1007', 1798760027.3527703);
INSERT INTO public.outbox VALUES (6, 'e7f1f181584b9785c5241329', 'slack:D00000002', 'slack:U00000002', NULL, false, '{"to": {"channel": "slack", "chat": "D00000002"}, "text": "Linked: this account and `telegram:5000000002` are now one person."}', 'sent', 1, 1798760027.5052187, 0, '', '1798760027.513827', 1798760027.500012);
INSERT INTO public.outbox VALUES (7, 'b0f45b1afc406aedb699f0a7', 'telegram:5000000077', 'telegram:5000000077', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000077"}, "text": "Your pairing code is `63WZE2R4`. This bot is private: an owner can let you in with\n`dovecote pair approve 63WZE2R4`\nYour id is `telegram:5000000077`."}', 'sent', 1, 1798760027.544183, 0, '', '1009', 1798760027.5423875);
INSERT INTO public.outbox VALUES (8, '2441e2eddde1c938cf7e228e', 'telegram:5000000001', 'telegram:5000000077', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000001"}, "text": "P77 (`telegram:5000000077`) asks to use this bot. Their code is `63WZE2R4`.", "buttons": [{"label": "Approve", "value": "approve:63WZE2R4"}, {"label": "Deny", "value": "deny:63WZE2R4"}]}', 'sent', 1, 1798760027.5644972, 0, '', '1010', 1798760027.5632565);
INSERT INTO public.outbox VALUES (9, '7b7fccf82ddd0e320a8cf806', 'telegram:5000000078', 'telegram:5000000078', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000078"}, "text": "Your pairing code is `M68A7XWN`. This bot is private: an owner can let you in with\n`dovecote pair approve M68A7XWN`\nYour id is `telegram:5000000078`."}', 'sent', 1, 1798760027.5836222, 0, '', '1012', 1798760027.5820014);
INSERT INTO public.outbox VALUES (10, 'fc2b61655cd49f8e503ed5aa', 'telegram:5000000001', 'telegram:5000000078', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000001"}, "text": "P78 (`telegram:5000000078`) asks to use this bot. Their code is `M68A7XWN`.", "buttons": [{"label": "Approve", "value": "approve:M68A7XWN"}, {"label": "Deny", "value": "deny:M68A7XWN"}]}', 'sent', 1, 1798760027.602098, 0, '', '1013', 1798760027.6007736);
INSERT INTO public.outbox VALUES (11, '94c82d523741609d59b3d7ae', 'telegram:5000000001', '', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000001"}, "text": "P77 (`telegram:5000000077`) asks to use this bot. Their code is `63WZE2R4`.\n\nApproved by P1 `telegram:5000000001`", "replaces": "1010"}', 'sent', 1, 1798760027.6388376, 0, '', '1010', 1798760027.6345327);
INSERT INTO public.outbox VALUES (12, 'f7f72a24816dd9a06492f514', 'telegram:5000000077', 'telegram:5000000077', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000077"}, "text": "You are in. Send your message again, and I will answer."}', 'sent', 1, 1798760027.6392272, 0, '', '1015', 1798760027.6368074);
INSERT INTO public.outbox VALUES (13, '0cc2f1c9e14dda4afcf0b74c', 'telegram:5000000001', 'telegram:5000000001', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000001"}, "text": "Done with telegram chat."}', 'sent', 1, 1798760030.993414, 0, '', '1017', 1798760030.9911263);
INSERT INTO public.outbox VALUES (14, 'c1d7b8b4536200f44301c6e9', 'telegram:-1001000000001/7', 'telegram:5000000003', NULL, false, '{"to": {"channel": "telegram", "chat": "-1001000000001", "thread": "7"}, "text": "Done with telegram thread.", "reply_to": "1018"}', 'sent', 1, 1798760031.0521607, 0, '', '1019', 1798760031.0462825);
INSERT INTO public.outbox VALUES (15, '15a52e2ef7fcae9b9278adb8', 'slack:D00000001', 'slack:U00000001', NULL, false, '{"to": {"channel": "slack", "chat": "D00000001"}, "text": "Done with slack chat."}', 'sent', 1, 1798760031.1258967, 0, '', '1798760031.144190', 1798760031.122756);
INSERT INTO public.outbox VALUES (16, '5a6ef2f4c0f2f39eeba3af74', 'slack:C0GENERAL/1700000000.000007', 'slack:U00000003', NULL, false, '{"to": {"channel": "slack", "chat": "C0GENERAL", "thread": "1700000000.000007"}, "text": "Done with slack thread."}', 'sent', 1, 1798760031.2456276, 0, '', '1798760031.257465', 1798760031.2405453);
INSERT INTO public.outbox VALUES (17, 'dafc904b9ec76750b701ab19', 'discord:200000000000000001', 'discord:100000000000000001', NULL, false, '{"to": {"channel": "discord", "chat": "200000000000000001"}, "text": "Done with discord chat."}', 'sent', 1, 1798760031.3212247, 0, '', '1588339435445944322', 1798760031.315323);
INSERT INTO public.outbox VALUES (18, 'f82e469bd8e83f6be48ebd17', 'discord:700000000000000007', 'discord:100000000000000003', NULL, false, '{"to": {"channel": "discord", "chat": "700000000000000007"}, "text": "Done with discord thread.", "reply_to": "1588339435458527235"}', 'sent', 1, 1798760031.3918755, 0, '', '1588339435726962692', 1798760031.389062);
INSERT INTO public.outbox VALUES (19, '6cd31af7d57e7829d99683e8', 'telegram:5000000003', 'telegram:5000000003', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000003"}, "text": "Done with before new."}', 'sent', 1, 1798760031.4759514, 0, '', '1021', 1798760031.4727113);
INSERT INTO public.outbox VALUES (20, 'be2ee4df40a9fc9d42e06219', 'telegram:5000000003', 'telegram:5000000003', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000003"}, "text": "We start afresh."}', 'sent', 1, 1798760031.5518873, 0, '', '1023', 1798760031.5448763);
INSERT INTO public.outbox VALUES (21, '1703782e5520552563553c4d', 'telegram:5000000003', 'telegram:5000000003', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000003"}, "text": "Done with picture."}', 'sent', 1, 1798760031.749825, 0, '', '1026', 1798760031.745449);
INSERT INTO public.outbox VALUES (22, '56a9e5ab49ec3dcff5ab9908', 'web:desk', 'web:operator', NULL, false, '{"to": {"channel": "web", "chat": "desk"}, "text": "Done with web chat.", "options": {"answers": 17, "tools": ""}}', 'sent', 1, 1798760031.9040363, 0, '', '56a9e5ab49ec3dcff5ab9908', 1798760031.8956661);
INSERT INTO public.outbox VALUES (23, 'cc9c2034d29387e403d3d44f', 'slack:D00000003', 'slack:U00000003', NULL, false, '{"to": {"channel": "slack", "chat": "D00000003"}, "text": "Done with soup."}', 'sent', 1, 1798760032.1478064, 0, '', '1798760032.160844', 1798760032.139885);
INSERT INTO public.outbox VALUES (24, '3f80299d4c79d6895eaa124f', 'slack:D00000003', 'slack:U00000003', NULL, false, '{"to": {"channel": "slack", "chat": "D00000003"}, "text": "Done with long a."}', 'sent', 1, 1798760032.2158208, 0, '', '1798760032.224714', 1798760032.212054);
INSERT INTO public.outbox VALUES (25, '38dc141e55e3d94490f4b1a7', 'slack:D00000003', 'slack:U00000003', NULL, false, '{"to": {"channel": "slack", "chat": "D00000003"}, "text": "Done with long b."}', 'sent', 1, 1798760032.28385, 0, '', '1798760032.291892', 1798760032.2733033);
INSERT INTO public.outbox VALUES (26, 'c28973fd098aa3ab489c6485', 'slack:D00000003', 'slack:U00000003', NULL, false, '{"to": {"channel": "slack", "chat": "D00000003"}, "text": "Done with long c."}', 'sent', 1, 1798760032.364959, 0, '', '1798760032.380007', 1798760032.3592002);
INSERT INTO public.outbox VALUES (27, 'd132d77644950067cff32cd6', 'slack:D00000003', 'slack:U00000003', NULL, false, '{"to": {"channel": "slack", "chat": "D00000003"}, "text": "Done with long d."}', 'sent', 1, 1798760032.4717708, 0, '', '1798760032.487270', 1798760032.45829);
INSERT INTO public.outbox VALUES (28, '8143ad12c7bd30b450ab2097', 'slack:D00000003', 'slack:U00000003', NULL, false, '{"to": {"channel": "slack", "chat": "D00000003"}, "text": "Done with long e."}', 'sent', 1, 1798760032.587898, 0, '', '1798760032.604875', 1798760032.585044);
INSERT INTO public.outbox VALUES (29, 'de341b38d50247ed50f0bd0a', 'slack:D00000003', 'slack:U00000003', NULL, false, '{"to": {"channel": "slack", "chat": "D00000003"}, "text": "Done with long f."}', 'sent', 1, 1798760032.6566296, 0, '', '1798760032.672703', 1798760032.6514027);
INSERT INTO public.outbox VALUES (30, '32daab66ac67845dce4c7e71', 'slack:D00000003', 'slack:U00000003', NULL, false, '{"to": {"channel": "slack", "chat": "D00000003"}, "text": "Done with long g."}', 'sent', 1, 1798760032.7334456, 0, '', '1798760032.738794', 1798760032.7291195);
INSERT INTO public.outbox VALUES (31, 'fccf8bcdc3209e773b728f25', 'slack:D00000003', 'slack:U00000003', NULL, false, '{"to": {"channel": "slack", "chat": "D00000003"}, "text": "Done with long h."}', 'sent', 1, 1798760032.8428483, 0, '', '1798760032.852655', 1798760032.8398762);
INSERT INTO public.outbox VALUES (32, 'd7ec76804441020b87703da9', 'telegram:5000000002', 'telegram:5000000002', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000002"}, "text": "Done with fact."}', 'sent', 1, 1798760032.9960263, 0, '', '1028', 1798760032.9868);
INSERT INTO public.outbox VALUES (33, 'd4915b2a0b5d5d6bcf3ed526', 'telegram:5000000002', 'telegram:5000000002', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000002"}, "text": "Done with lease."}', 'sent', 1, 1798760033.2542949, 0, '', '1031', 1798760033.252277);
INSERT INTO public.outbox VALUES (34, '1f9a0f864d3bcfb81265c3a4', 'telegram:5000000003', 'telegram:5000000003', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000003"}, "media": [{"id": "fb92d777600215b08", "name": "list.md", "mime": "text/markdown", "size": 11}]}', 'sent', 1, 1798760033.5719965, 0, '', '1033', 1798760033.5646825);
INSERT INTO public.outbox VALUES (35, 'f6fa8c3dd4412cd7cfc31d09', 'telegram:5000000003', 'telegram:5000000003', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000003"}, "text": "Done with list."}', 'sent', 1, 1798760033.615851, 0, '', '1034', 1798760033.6072302);
INSERT INTO public.outbox VALUES (36, 'aee68328e652d66a7f6af6b5', 'telegram:5000000002', 'telegram:5000000002', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000002"}, "text": "The skill `jam` is on."}', 'sent', 1, 1798760033.703846, 0, '', '1037', 1798760033.6985085);
INSERT INTO public.outbox VALUES (37, '6b0520a4a091e2ebb142e095', 'telegram:5000000002', 'telegram:5000000002', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000002"}, "text": "The skill `soup` is off."}', 'sent', 1, 1798760033.7720165, 0, '', '1039', 1798760033.7685585);
INSERT INTO public.outbox VALUES (38, 'b00bbf26ab7518e1352b2702', 'telegram:5000000001', 'telegram:5000000001', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000001"}, "text": "Everyone can now find leave.txt."}', 'sent', 1, 1798760033.8383715, 0, '', '1042', 1798760033.837094);
INSERT INTO public.outbox VALUES (39, 'b7bf10205a0e87761bf11470', 'telegram:5000000002', 'telegram:5000000002', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000002"}, "text": "Done with search."}', 'sent', 1, 1798760034.0911772, 0, '', '1044', 1798760034.0898256);
INSERT INTO public.outbox VALUES (40, '52a42e9f0579eb5d1123c293', 'telegram:-1001000000001/8', 'telegram:5000000001', NULL, false, '{"to": {"channel": "telegram", "chat": "-1001000000001", "thread": "8"}, "text": "Done with notes.", "reply_to": "1045"}', 'sent', 1, 1798760034.1295533, 0, '', '1046', 1798760034.1282732);
INSERT INTO public.outbox VALUES (41, 'fefbfd82cf6f322313728f39', 'discord:200000000000000002', 'discord:100000000000000002', NULL, false, '{"to": {"channel": "discord", "chat": "200000000000000002"}, "text": "_Used: schedule_\n\nDone with reminder."}', 'sent', 1, 1798760034.1766608, 0, '', '1588339447403905030', 1798760034.175529);
INSERT INTO public.outbox VALUES (42, '7b218cb018e8ea6b3397a666', 'slack:C0GENERAL', 'slack:U00000001', NULL, false, '{"to": {"channel": "slack", "chat": "C0GENERAL"}, "text": "Job 4:\n\n```\npears\n```"}', 'sent', 1, 1798760034.396677, 0, '', '1798760034.409291', 1798760034.3879647);
INSERT INTO public.outbox VALUES (43, '5ca5517d721c5020c12dc372', 'slack:D00000001', 'slack:U00000001', NULL, false, '{"to": {"channel": "slack", "chat": "D00000001"}, "text": "Done with jobs."}', 'sent', 1, 1798760034.4335632, 0, '', '1798760034.442458', 1798760034.432096);
INSERT INTO public.outbox VALUES (44, '5deca20d27806b17d96e26b4', 'slack:D00000001', 'slack:U00000001', NULL, false, '{"to": {"channel": "slack", "chat": "D00000001"}, "text": "Sub-agent 1 has finished: \\[sheep\\]\n\nDone with sheep."}', 'sent', 1, 1798760034.4638584, 0, '', '1798760034.469638', 1798760034.4591238);
INSERT INTO public.outbox VALUES (45, '6f1fb2add0e7c6b95b4612da', 'slack:C0GENERAL', 'webhook:alerts', NULL, true, '{"to": {"channel": "slack", "chat": "C0GENERAL"}, "text": "Disk full", "options": {"priority": 2}}', 'sent', 1, 1798760034.5013843, 0, '', '1798760034.509951', 1798760034.4996068);
INSERT INTO public.outbox VALUES (46, '76445cf882ffaa3f37507aaa', 'pushover:', 'webhook:alerts', NULL, true, '{"to": {"channel": "pushover"}, "text": "Disk full", "literal": true, "options": {"priority": 2}}', 'sent', 1, 1798760034.5016465, 0, '', 'r00000000000000000000000000001', 1798760034.4999852);
INSERT INTO public.outbox VALUES (47, 'c177ee035184592459b0ef83', 'webhook:triage', 'webhook:triage', NULL, false, '{"to": {"channel": "webhook", "chat": "triage"}, "text": "{\"id\": 2, \"conversation\": null, \"reply\": \"Done with ticket.\"}", "literal": true}', 'sent', 1, 1798760034.5337996, 0, '', 'c177ee035184592459b0ef83', 1798760034.5327194);
INSERT INTO public.outbox VALUES (48, '58dd6129b1e65fe1a265fc34', 'telegram:-1001000000001', 'telegram:5000000001', NULL, false, '{"to": {"channel": "telegram", "chat": "-1001000000001"}, "text": "Allow `pushover` for P1 `telegram:5000000001`? It needs an owner''s approval each time.\n```json\n{\n \"message\": \"Ship telegram\"\n}\n```", "buttons": [{"label": "Approve", "value": "approve:36c62fa9cdf903cd440a1dee"}, {"label": "Deny", "value": "deny:36c62fa9cdf903cd440a1dee"}, {"label": "Allow rest of turn", "value": "approve_turn:36c62fa9cdf903cd440a1dee"}]}', 'sent', 1, 1798760034.592242, 0, '', '1048', 1798760034.5902271);
INSERT INTO public.outbox VALUES (49, '4e00ce274cae32ee41d31af8', 'slack:C0GENERAL/1798760034.623345', 'slack:U00000001', NULL, false, '{"to": {"channel": "slack", "chat": "C0GENERAL", "thread": "1798760034.623345"}, "text": "Allow `pushover` for person\\_1 `slack:U00000001`? It needs an owner''s approval each time.\n```json\n{\n \"message\": \"Ship slack\"\n}\n```", "buttons": [{"label": "Approve", "value": "approve:c79a38fc0fe33abf0aebb51f"}, {"label": "Deny", "value": "deny:c79a38fc0fe33abf0aebb51f"}, {"label": "Allow rest of turn", "value": "approve_turn:c79a38fc0fe33abf0aebb51f"}]}', 'sent', 1, 1798760034.6547587, 0, '', '1798760034.658476', 1798760034.6539237);
INSERT INTO public.outbox VALUES (50, 'c0323a11f1c43df366834f5f', 'discord:700000000000000000', 'discord:100000000000000001', NULL, false, '{"to": {"channel": "discord", "chat": "700000000000000000"}, "text": "Allow `pushover` for person\\_1 `discord:100000000000000001`? It needs an owner''s approval each time.\n```json\n{\n \"message\": \"Ship discord\"\n}\n```", "buttons": [{"label": "Approve", "value": "approve:8fcad2c423e14769ae77829c"}, {"label": "Deny", "value": "deny:8fcad2c423e14769ae77829c"}, {"label": "Allow rest of turn", "value": "approve_turn:8fcad2c423e14769ae77829c"}]}', 'sent', 1, 1798760034.6944547, 0, '', '1588339449576554504', 1798760034.6933467);
INSERT INTO public.outbox VALUES (51, '7f2508064ad146891605f161', 'discord:200000000000000001', 'discord:100000000000000001', NULL, false, '{"to": {"channel": "discord", "chat": "200000000000000001"}, "text": "_Used: sessions\\_spawn_\n\nDone with spawn."}', 'sent', 1, 1798760034.755185, 0, '', '1588339449828212746', 1798760034.7540417);
INSERT INTO public.outbox VALUES (52, '2724c6532d4f97fd5cb4f61b', 'discord:200000000000000001', 'discord:100000000000000001', NULL, false, '{"to": {"channel": "discord", "chat": "200000000000000001"}, "text": "_Used: sessions\\_send_\n\nDone with steer."}', 'sent', 1, 1798760034.799879, 0, '', '1588339450016956428', 1798760034.798682);
INSERT INTO public.outbox VALUES (53, '918ea3c31030ccbecbd05a51', 'slack:C0GENERAL/1700000000.000009', 'slack:U00000001', NULL, false, '{"to": {"channel": "slack", "chat": "C0GENERAL", "thread": "1700000000.000009"}, "text": "Done with plan."}', 'sent', 1, 1798760034.9669983, 0, '', '1798760034.980894', 1798760034.9626176);
INSERT INTO public.outbox VALUES (54, '17ec52e3366f53aeefbf9072', 'telegram:5000000005', 'telegram:5000000005', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000005"}, "text": "Done with refused."}', 'waiting', 1, NULL, 1798760636.369424, 'rate limited; waiting 600 s', '', 1798760036.3563316);
INSERT INTO public.outbox VALUES (55, 'a828a59ca8be51f388cec979', 'telegram:5000000006', 'telegram:5000000006', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000006"}, "text": "Done with blocked."}', 'failed', 1, NULL, 0, 'Telegram refused: Forbidden: bot was blocked by the user', '', 1798760037.4187143);
INSERT INTO public.outbox VALUES (56, 'adb892164c4a3a8948131f0a', 'telegram:5000000007', 'telegram:5000000007', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000007"}, "text": "Done with lost."}', 'uncertain', 1, 1798760038.4843924, 0, 'no answer from Telegram (ServerDisconnectedError)', '', 1798760038.4785914);
INSERT INTO public.outbox VALUES (57, '374823530268c7801e894a07', 'telegram:5000000008', 'telegram:5000000008', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000008"}, "text": "Done with unanswered."}', 'sending', 1, 1798760039.5521045, 0, '', '', 1798760039.5482202);
INSERT INTO public.outbox VALUES (58, '4464b57881911c6cdff108db', 'discord:700000000000000000', 'webhook:builds', NULL, false, '{"to": {"channel": "discord", "chat": "700000000000000000"}, "text": "Build 0 passed"}', 'sent', 1, 1798760039.751973, 0, '', '1588339470883618831', 1798760039.74662);
INSERT INTO public.outbox VALUES (59, '53902ff831599eebfd82eb31', 'webhook:triage', 'webhook:triage', NULL, false, '{"to": {"channel": "webhook", "chat": "triage"}, "text": "{\"id\": 4, \"conversation\": null, \"reply\": \"Done with callback.\"}", "literal": true}', 'waiting', 1, NULL, 1798760040.3053737, 'callback_url answered 503', '', 1798760039.7923594);
INSERT INTO public.outbox VALUES (60, '5af5b3c0d0579855952e356c', 'telegram:5000000001', 'web:operator', NULL, false, '{"to": {"channel": "telegram", "chat": "5000000001"}, "text": "Sent while down", "media": [{"id": "f8f82c919dcd5bc67", "name": "report.txt", "mime": "text/plain", "size": 12}]}', 'waiting', 0, NULL, 0, '', '', 1798760041.9223962);
INSERT INTO public.passages VALUES (3, 'telegram:5000000002', 'fact', 1, NULL, NULL, 0, 'text-embedding-3-small', 'ride: Rides a green bicycle', 'ride rides a green bicycle', DEFAULT);
INSERT INTO public.passages VALUES (4, 'telegram:5000000002', 'document', NULL, 'fe4c9d101e1768bb2', NULL, 0, 'text-embedding-3-small', '[Page 1]
Parties

[Page 2]
No ponies in the flat.', 'page 1 parties page 2 no ponies in the flat', DEFAULT);
INSERT INTO public.passages VALUES (5, 'telegram:5000000002', 'document', NULL, 'ffc66a324bde65327', NULL, 0, 'text-embedding-3-small', '---
name: jam
description: How to make jam
---
Stir the jam twice.
', 'name jam description how to make jam stir the jam twice', DEFAULT);
INSERT INTO public.passages VALUES (7, 'telegram:5000000002', 'chat', NULL, NULL, 41, 0, 'text-embedding-3-small', 'We keep bees. [fact]', 'we keep bees fact', DEFAULT);
INSERT INTO public.passages VALUES (8, 'telegram:5000000002', 'chat', NULL, NULL, 44, 0, 'text-embedding-3-small', 'Done with fact.', 'done with fact', DEFAULT);
INSERT INTO public.passages VALUES (9, 'telegram:5000000002', 'chat', NULL, NULL, 45, 0, 'text-embedding-3-small', '[lease]', 'lease', DEFAULT);
INSERT INTO public.passages VALUES (10, 'telegram:5000000002', 'chat', NULL, NULL, 46, 0, 'text-embedding-3-small', 'Done with lease.', 'done with lease', DEFAULT);
INSERT INTO public.passages VALUES (1, 'shared', 'document', NULL, 'fa0a4d055204145d7', NULL, 0, 'text-embedding-3-small', 'Refunds take five days.', 'refunds take five days', DEFAULT);
INSERT INTO public.passages VALUES (2, 'shared', 'document', NULL, 'f64c4671449292a6c', NULL, 0, 'text-embedding-3-small', '---
name: soup
description: How to make soup
---
Stir the soup twice.
', 'name soup description how to make soup stir the soup twice', DEFAULT);
INSERT INTO public.passages VALUES (6, 'shared', 'document', NULL, 'fb8379f95edd6adf9', NULL, 0, 'text-embedding-3-small', 'Leave is 25 days.', 'leave is 25 days', DEFAULT);
INSERT INTO public.passages VALUES (11, 'telegram:5000000004', 'fact', 2, NULL, NULL, 0, '', 'cut: Once', 'cut once', DEFAULT);
INSERT INTO public.procrastinate_events VALUES (91, 46, 'deferred', '2026-12-31 23:33:54.730339+00');
INSERT INTO public.procrastinate_events VALUES (92, 46, 'started', '2026-12-31 23:33:54.731809+00');
INSERT INTO public.procrastinate_events VALUES (99, 50, 'deferred', '2026-12-31 23:33:54.927403+00');
INSERT INTO public.procrastinate_events VALUES (100, 50, 'started', '2026-12-31 23:33:54.92826+00');
INSERT INTO public.procrastinate_events VALUES (103, 52, 'deferred', '2026-12-31 23:33:55.009805+00');
INSERT INTO public.procrastinate_events VALUES (104, 52, 'started', '2026-12-31 23:33:55.010781+00');
INSERT INTO public.procrastinate_events VALUES (105, 53, 'deferred', '2026-12-31 23:33:55.039459+00');
INSERT INTO public.procrastinate_events VALUES (106, 53, 'started', '2026-12-31 23:33:55.04064+00');
INSERT INTO public.procrastinate_events VALUES (107, 54, 'deferred', '2026-12-31 23:33:55.292293+00');
INSERT INTO public.procrastinate_events VALUES (108, 54, 'started', '2026-12-31 23:33:55.293115+00');
INSERT INTO public.procrastinate_events VALUES (117, 59, 'deferred', '2026-12-31 23:33:59.58032+00');
INSERT INTO public.procrastinate_events VALUES (118, 59, 'started', '2026-12-31 23:33:59.581813+00');
INSERT INTO public.procrastinate_jobs VALUES (46, 'turns', 'drain', 0, 'subagent 2', 'subagent 2', '{"source": "discord:100000000000000001"}', 'doing', NULL, 0, false, 1);
INSERT INTO public.procrastinate_jobs VALUES (50, 'turns', 'drain', 0, 'subagent 3', 'subagent 3', '{"source": "telegram:5000000001"}', 'doing', NULL, 0, false, 1);
INSERT INTO public.procrastinate_jobs VALUES (52, 'turns', 'drain', 0, 'discord:200000000000000003', 'discord:200000000000000003', '{"source": "discord:100000000000000003"}', 'doing', NULL, 0, false, 1);
INSERT INTO public.procrastinate_jobs VALUES (53, 'turns', 'drain', 0, 'job 7 b', 'job 7 b', '{"source": "slack:U00000001"}', 'doing', NULL, 0, false, 1);
INSERT INTO public.procrastinate_jobs VALUES (54, 'turns', 'drain', 0, 'webhook:triage 3', 'webhook:triage 3', '{"source": "webhook:triage"}', 'doing', NULL, 0, false, 1);
INSERT INTO public.procrastinate_jobs VALUES (59, 'turns', 'drain', 0, 'telegram:5000000004', 'telegram:5000000004', '{"source": "telegram:5000000004"}', 'doing', NULL, 0, false, 1);
INSERT INTO public.procrastinate_workers OVERRIDING SYSTEM VALUE VALUES (1, '2026-12-31 23:33:59.492039+00');
INSERT INTO public.readings VALUES ('fa0a4d055204145d7', 23, '', 1798760026.152715);
INSERT INTO public.readings VALUES ('f64c4671449292a6c', 70, '', 1798760026.634721);
INSERT INTO public.readings VALUES ('fe4c9d101e1768bb2', 49, '', 1798760033.0921805);
INSERT INTO public.readings VALUES ('ffc66a324bde65327', 67, '', 1798760033.6788836);
INSERT INTO public.readings VALUES ('fb8379f95edd6adf9', 17, '', 1798760033.8251684);
INSERT INTO public.relays VALUES (1, 1, 'alerts', 'slack:C0GENERAL', 1798760034.4969358, 'single', '73bdc5448cbdbbf040297fcf3a8018be', 2);
INSERT INTO public.relays VALUES (2, 1, 'alerts', 'pushover:', 1798760034.4982061, 'single', '73bdc5448cbdbbf040297fcf3a8018be', 2);
INSERT INTO public.relays VALUES (3, 5, 'builds', 'discord:700000000000000000', 1798760039.7451324, 'single', NULL, 0);
INSERT INTO public.relays VALUES (4, 6, 'builds', 'discord:700000000000000000', 1798760039.772201, 'held', NULL, 0);
INSERT INTO public.relays VALUES (5, 7, 'builds', 'discord:700000000000000000', 1798760039.7887778, 'held', NULL, 0);
INSERT INTO public.sign_ins VALUES ('e95c5f017f46b4989d5a567a0e2dae1d121c483f2f20ab295cf391d6b1c1987a', 'link', 1798763625.7695856);
INSERT INTO public.sign_ins VALUES ('d9d2a880e4ec76efd3e6bdde07671b1d9a76e06aa6257e7d1f411935db938f46', 'link', 1798763630.4474776);
INSERT INTO public.skills VALUES (1, 'f64c4671449292a6c', 'shared', 'soup', 'How to make soup', 'Stir the soup twice.', true);
INSERT INTO public.skills VALUES (3, 'ffc66a324bde65327', 'telegram:5000000002', 'jam', 'How to make jam', 'Stir the jam twice.', true);
INSERT INTO public.subagents VALUES (1, 'call 37.7.0', 'slack:U00000001', 'slack:U00000001', 'slack:D00000001', 0, '', '[sheep]', 'null', '[]', false, 'done', 'Done with sheep.', 1798760034.3926184, 1798760034.446878);
INSERT INTO public.subagents VALUES (2, 'call 47.1.0', 'discord:100000000000000001', 'discord:100000000000000001', 'discord:200000000000000001', 0, '', '[slow count]', 'null', '["Goats too [slow count]"]', false, 'running', '', 1798760034.7282305, NULL);
INSERT INTO public.subagents VALUES (3, 'call 51.1.0', 'telegram:5000000001', 'telegram:5000000001', 'telegram:5000000001', 51, 'helper', '[slow help]', 'null', '[]', false, 'running', '', 1798760034.9217987, NULL);
INSERT INTO public.usage VALUES ('2026-12-31', 'telegram:5000000003', 'telegram:-1001000000001', 'openai', 'scripted', 826, 10, 0, 0, 1);
INSERT INTO public.usage VALUES ('2026-12-31', 'slack:U00000003', 'slack:C0GENERAL', 'openai', 'scripted', 827, 10, 0, 0, 1);
INSERT INTO public.usage VALUES ('2026-12-31', 'discord:100000000000000003', 'discord:700000000000000007', 'openai', 'scripted', 827, 10, 0, 0, 1);
INSERT INTO public.usage VALUES ('2026-12-31', 'telegram:5000000004', 'telegram:5000000004', 'openai', 'scripted', 1711, 20, 0, 0, 1.5);
INSERT INTO public.usage VALUES ('2026-12-31', 'web:operator', 'web:desk', 'openai', 'scripted', 940, 10, 0, 0, 1);
INSERT INTO public.usage VALUES ('2026-12-31', 'web:operator', 'web:openai', 'openai', 'scripted', 940, 10, 0, 0, 1);
INSERT INTO public.usage VALUES ('2026-12-31', 'webhook:triage', 'webhook:triage', 'openai', 'scripted', 459, 20, 0, 0, 2);
INSERT INTO public.usage VALUES ('2026-12-31', 'slack:U00000003', 'slack:D00000003', 'openai', 'small', 7227, 110, 0, 0, 9.5);
INSERT INTO public.usage VALUES ('2026-12-31', 'telegram:5000000003', 'telegram:5000000003', 'openai', 'scripted', 3612, 40, 0, 0, 3.5);
INSERT INTO public.usage VALUES ('2026-12-31', 'telegram:5000000002', 'telegram:5000000002', 'openai', 'scripted', 4845, 50, 0, 0, 4);
INSERT INTO public.usage VALUES ('2026-12-31', 'discord:100000000000000002', 'discord:200000000000000002', 'openai', 'scripted', 1738, 20, 0, 0, 1.5);
INSERT INTO public.usage VALUES ('2026-12-31', 'slack:U00000001', 'slack:D00000001', 'openai', 'large', 11162, 90, 0, 0, 5.5);
INSERT INTO public.usage VALUES ('2026-12-31', 'slack:U00000001', 'slack:D00000001', 'openai', 'scripted', 969, 10, 0, 0, 1);
INSERT INTO public.usage VALUES ('2026-12-31', 'telegram:5000000001', 'telegram:-1001000000001', 'openai', 'scripted', 2888, 30, 0, 0, 2.5);
INSERT INTO public.usage VALUES ('2026-12-31', 'discord:100000000000000001', 'discord:700000000000000000', 'openai', 'scripted', 944, 10, 0, 0, 1);
INSERT INTO public.usage VALUES ('2026-12-31', 'discord:100000000000000001', 'discord:200000000000000001', 'openai', 'scripted', 5226, 50, 0, 0, 4);
INSERT INTO public.usage VALUES ('2026-12-31', 'telegram:5000000001', 'telegram:5000000001', 'openai', 'scripted', 1930, 20, 0, 0, 2);
INSERT INTO public.usage VALUES ('2026-12-31', 'slack:U00000001', 'slack:C0GENERAL', 'openai', 'scripted', 2934, 30, 0, 0, 2.5);
INSERT INTO public.usage VALUES ('2026-12-31', 'telegram:5000000005', 'telegram:5000000005', 'openai', 'scripted', 824, 10, 0, 0, 1);
INSERT INTO public.usage VALUES ('2026-12-31', 'telegram:5000000006', 'telegram:5000000006', 'openai', 'scripted', 824, 10, 0, 0, 1);
INSERT INTO public.usage VALUES ('2026-12-31', 'telegram:5000000007', 'telegram:5000000007', 'openai', 'scripted', 824, 10, 0, 0, 1);
INSERT INTO public.usage VALUES ('2026-12-31', 'telegram:5000000008', 'telegram:5000000008', 'openai', 'scripted', 825, 10, 0, 0, 1);
INSERT INTO public.vectors VALUES (1, 3, 'telegram:5000000002', 'fact', 'text-embedding-3-small', '\x7f000000', DEFAULT);
INSERT INTO public.vectors VALUES (2, 5, 'telegram:5000000002', 'document', 'text-embedding-3-small', '\x0000007f', DEFAULT);
INSERT INTO public.vectors VALUES (3, 4, 'telegram:5000000002', 'document', 'text-embedding-3-small', '\x007f0000', DEFAULT);
INSERT INTO public.vectors VALUES (4, 10, 'telegram:5000000002', 'chat', 'text-embedding-3-small', '\x0000007f', DEFAULT);
INSERT INTO public.vectors VALUES (5, 9, 'telegram:5000000002', 'chat', 'text-embedding-3-small', '\x0000007f', DEFAULT);
INSERT INTO public.vectors VALUES (6, 8, 'telegram:5000000002', 'chat', 'text-embedding-3-small', '\x0000007f', DEFAULT);
INSERT INTO public.vectors VALUES (7, 7, 'telegram:5000000002', 'chat', 'text-embedding-3-small', '\x00007f00', DEFAULT);
INSERT INTO public.vectors VALUES (8, 6, 'shared', 'document', 'text-embedding-3-small', '\x0000007f', DEFAULT);
INSERT INTO public.vectors VALUES (9, 2, 'shared', 'document', 'text-embedding-3-small', '\x0000007f', DEFAULT);
INSERT INTO public.vectors VALUES (10, 1, 'shared', 'document', 'text-embedding-3-small', '\x0000007f', DEFAULT);
SELECT pg_catalog.setval('public.audit_id_seq', 40, true);
SELECT pg_catalog.setval('public.events_id_seq', 7, true);
SELECT pg_catalog.setval('public.facts_id_seq', 2, true);
SELECT pg_catalog.setval('public.history_id_seq', 108, true);
SELECT pg_catalog.setval('public.inbox_id_seq', 64, true);
SELECT pg_catalog.setval('public.job_runs_id_seq', 2, true);
SELECT pg_catalog.setval('public.jobs_id_seq', 7, true);
SELECT pg_catalog.setval('public.muted_skills_id_seq', 1, true);
SELECT pg_catalog.setval('public.outbox_id_seq', 60, true);
SELECT pg_catalog.setval('public.passages_id_seq', 11, true);
SELECT pg_catalog.setval('public.procrastinate_events_id_seq', 120, true);
SELECT pg_catalog.setval('public.procrastinate_jobs_id_seq', 60, true);
SELECT pg_catalog.setval('public.procrastinate_periodic_defers_id_seq', 1, false);
SELECT pg_catalog.setval('public.procrastinate_workers_id_seq', 1, true);
SELECT pg_catalog.setval('public.relays_id_seq', 5, true);
SELECT pg_catalog.setval('public.skills_id_seq', 3, true);
SELECT pg_catalog.setval('public.subagents_id_seq', 3, true);
SELECT pg_catalog.setval('public.vectors_id_seq', 10, true);
ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (account);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkey PRIMARY KEY (version_num);
ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_key_key UNIQUE (key);
ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_call_key UNIQUE (call);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.chats
    ADD CONSTRAINT chats_pkey PRIMARY KEY (address);
ALTER TABLE ONLY public.contents
    ADD CONSTRAINT contents_pkey PRIMARY KEY (file, part);
ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT conversations_pkey PRIMARY KEY (conversation);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_key_key UNIQUE (key);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.facts
    ADD CONSTRAINT facts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.files
    ADD CONSTRAINT files_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.folder_files
    ADD CONSTRAINT folder_files_pkey PRIMARY KEY (file);
ALTER TABLE ONLY public.history
    ADD CONSTRAINT history_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.holds
    ADD CONSTRAINT holds_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.inbox
    ADD CONSTRAINT inbox_key_key UNIQUE (key);
ALTER TABLE ONLY public.inbox
    ADD CONSTRAINT inbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.job_runs
    ADD CONSTRAINT job_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_key_key UNIQUE (key);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.muted_skills
    ADD CONSTRAINT muted_skills_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.nodes
    ADD CONSTRAINT nodes_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.nodes
    ADD CONSTRAINT nodes_token_hash_key UNIQUE (token_hash);
ALTER TABLE ONLY public.notes
    ADD CONSTRAINT notes_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.oauth
    ADD CONSTRAINT oauth_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_key_key UNIQUE (key);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.passages
    ADD CONSTRAINT passages_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.procrastinate_events
    ADD CONSTRAINT procrastinate_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.procrastinate_jobs
    ADD CONSTRAINT procrastinate_jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.procrastinate_periodic_defers
    ADD CONSTRAINT procrastinate_periodic_defers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.procrastinate_periodic_defers
    ADD CONSTRAINT procrastinate_periodic_defers_unique UNIQUE (task_name, periodic_id, defer_timestamp);
ALTER TABLE ONLY public.procrastinate_workers
    ADD CONSTRAINT procrastinate_workers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.readings
    ADD CONSTRAINT readings_pkey PRIMARY KEY (file);
ALTER TABLE ONLY public.relays
    ADD CONSTRAINT relays_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.sign_ins
    ADD CONSTRAINT sign_ins_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.skills
    ADD CONSTRAINT skills_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.subagents
    ADD CONSTRAINT subagents_key_key UNIQUE (key);
ALTER TABLE ONLY public.subagents
    ADD CONSTRAINT subagents_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.usage
    ADD CONSTRAINT usage_pkey PRIMARY KEY (day, person, chat, provider, model);
ALTER TABLE ONLY public.vectors
    ADD CONSTRAINT vectors_pkey PRIMARY KEY (id);
CREATE INDEX idx_procrastinate_jobs_worker_not_null ON public.procrastinate_jobs USING btree (worker_id) WHERE ((worker_id IS NOT NULL) AND (status = 'doing'::public.procrastinate_job_status));
CREATE INDEX idx_procrastinate_workers_last_heartbeat ON public.procrastinate_workers USING btree (last_heartbeat);
CREATE INDEX ix_accounts_person ON public.accounts USING btree (person);
CREATE INDEX ix_approvals_decision_expires_at ON public.approvals USING btree (decision, expires_at);
CREATE INDEX ix_approvals_person ON public.approvals USING btree (person);
CREATE INDEX ix_audit_at ON public.audit USING btree (at);
CREATE INDEX ix_audit_person_at ON public.audit USING btree (person, at);
CREATE INDEX ix_conversations_at ON public.conversations USING btree (at);
CREATE INDEX ix_events_alert_id ON public.events USING btree (alert, id);
CREATE INDEX ix_events_at ON public.events USING btree (at);
CREATE INDEX ix_events_dedupe_id ON public.events USING btree (dedupe, id);
CREATE INDEX ix_events_due_at ON public.events USING btree (due_at);
CREATE INDEX ix_events_hook_id ON public.events USING btree (hook, id);
CREATE INDEX ix_facts_conversation_category ON public.facts USING btree (conversation, category);
CREATE INDEX ix_facts_person ON public.facts USING btree (person);
CREATE INDEX ix_facts_scope_category_id ON public.facts USING btree (scope, category, id);
CREATE INDEX ix_facts_scope_key ON public.facts USING btree (scope, key);
CREATE INDEX ix_files_document_created_at ON public.files USING btree (document, created_at);
CREATE INDEX ix_files_person ON public.files USING btree (person);
CREATE INDEX ix_files_scope_created_at ON public.files USING btree (scope, created_at);
CREATE INDEX ix_history_conversation_id ON public.history USING btree (conversation, id);
CREATE INDEX ix_history_scope_id ON public.history USING btree (scope, id);
CREATE INDEX ix_inbox_conversation_state_id ON public.inbox USING btree (conversation, state, id);
CREATE INDEX ix_inbox_created_at ON public.inbox USING btree (created_at);
CREATE INDEX ix_inbox_state_person ON public.inbox USING btree (state, person);
CREATE INDEX ix_job_runs_ended_at ON public.job_runs USING btree (ended_at);
CREATE INDEX ix_job_runs_job_id ON public.job_runs USING btree (job, id);
CREATE INDEX ix_job_runs_person ON public.job_runs USING btree (person);
CREATE INDEX ix_jobs_person ON public.jobs USING btree (person);
CREATE INDEX ix_jobs_state_running_next_at ON public.jobs USING btree (state, running, next_at);
CREATE INDEX ix_muted_skills_scope ON public.muted_skills USING btree (scope);
CREATE INDEX ix_outbox_created_at ON public.outbox USING btree (created_at);
CREATE INDEX ix_outbox_first ON public.outbox USING btree (first);
CREATE INDEX ix_outbox_state_address ON public.outbox USING btree (state, address);
CREATE INDEX ix_passages_fact ON public.passages USING btree (fact);
CREATE UNIQUE INDEX ix_passages_file_start ON public.passages USING btree (file, start);
CREATE UNIQUE INDEX ix_passages_message_start ON public.passages USING btree (message, start);
CREATE INDEX ix_passages_scope_model_kind_id ON public.passages USING btree (scope, model, kind, id);
CREATE INDEX ix_passages_words ON public.passages USING gin (words);
CREATE INDEX ix_relays_address_at ON public.relays USING btree (address, at);
CREATE INDEX ix_relays_alert ON public.relays USING btree (alert);
CREATE INDEX ix_relays_event ON public.relays USING btree (event);
CREATE INDEX ix_relays_state_hook_address_at ON public.relays USING btree (state, hook, address, at);
CREATE INDEX ix_skills_file ON public.skills USING btree (file);
CREATE INDEX ix_skills_scope ON public.skills USING btree (scope);
CREATE INDEX ix_subagents_conversation ON public.subagents USING btree (conversation);
CREATE INDEX ix_subagents_person_state ON public.subagents USING btree (person, state);
CREATE INDEX ix_vectors_passage ON public.vectors USING btree (passage);
CREATE INDEX ix_vectors_scope_kind_id ON public.vectors USING btree (scope, kind, id);
CREATE INDEX procrastinate_events_job_id_fkey_v1 ON public.procrastinate_events USING btree (job_id);
CREATE INDEX procrastinate_jobs_id_lock_idx_v1 ON public.procrastinate_jobs USING btree (id, lock) WHERE (status = ANY (ARRAY['todo'::public.procrastinate_job_status, 'doing'::public.procrastinate_job_status]));
CREATE UNIQUE INDEX procrastinate_jobs_lock_idx_v1 ON public.procrastinate_jobs USING btree (lock) WHERE (status = 'doing'::public.procrastinate_job_status);
CREATE INDEX procrastinate_jobs_priority_idx_v1 ON public.procrastinate_jobs USING btree (priority DESC, id) WHERE (status = 'todo'::public.procrastinate_job_status);
CREATE INDEX procrastinate_jobs_queue_name_idx_v1 ON public.procrastinate_jobs USING btree (queue_name);
CREATE UNIQUE INDEX procrastinate_jobs_queueing_lock_idx_v1 ON public.procrastinate_jobs USING btree (queueing_lock) WHERE (status = 'todo'::public.procrastinate_job_status);
CREATE INDEX procrastinate_periodic_defers_job_id_fkey_v1 ON public.procrastinate_periodic_defers USING btree (job_id);
CREATE TRIGGER procrastinate_jobs_notify_queue_job_aborted_v1 AFTER UPDATE OF abort_requested ON public.procrastinate_jobs FOR EACH ROW WHEN (((old.abort_requested = false) AND (new.abort_requested = true) AND (new.status = 'doing'::public.procrastinate_job_status))) EXECUTE FUNCTION public.procrastinate_notify_queue_abort_job_v1();
CREATE TRIGGER procrastinate_jobs_notify_queue_job_inserted_v1 AFTER INSERT ON public.procrastinate_jobs FOR EACH ROW WHEN ((new.status = 'todo'::public.procrastinate_job_status)) EXECUTE FUNCTION public.procrastinate_notify_queue_job_inserted_v1();
CREATE TRIGGER procrastinate_trigger_abort_requested_events_v1 AFTER UPDATE OF abort_requested ON public.procrastinate_jobs FOR EACH ROW WHEN ((new.abort_requested = true)) EXECUTE FUNCTION public.procrastinate_trigger_abort_requested_events_procedure_v1();
CREATE TRIGGER procrastinate_trigger_delete_jobs_v1 BEFORE DELETE ON public.procrastinate_jobs FOR EACH ROW EXECUTE FUNCTION public.procrastinate_unlink_periodic_defers_v1();
CREATE TRIGGER procrastinate_trigger_scheduled_events_v1 AFTER INSERT OR UPDATE ON public.procrastinate_jobs FOR EACH ROW WHEN (((new.scheduled_at IS NOT NULL) AND (new.status = 'todo'::public.procrastinate_job_status))) EXECUTE FUNCTION public.procrastinate_trigger_function_scheduled_events_v1();
CREATE TRIGGER procrastinate_trigger_status_events_insert_v1 AFTER INSERT ON public.procrastinate_jobs FOR EACH ROW WHEN ((new.status = 'todo'::public.procrastinate_job_status)) EXECUTE FUNCTION public.procrastinate_trigger_function_status_events_insert_v1();
CREATE TRIGGER procrastinate_trigger_status_events_update_v1 AFTER UPDATE OF status ON public.procrastinate_jobs FOR EACH ROW EXECUTE FUNCTION public.procrastinate_trigger_function_status_events_update_v1();
ALTER TABLE ONLY public.folder_files
    ADD CONSTRAINT folder_files_file_fkey FOREIGN KEY (file) REFERENCES public.files(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.passages
    ADD CONSTRAINT passages_fact_fkey FOREIGN KEY (fact) REFERENCES public.facts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.passages
    ADD CONSTRAINT passages_file_fkey FOREIGN KEY (file) REFERENCES public.files(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.passages
    ADD CONSTRAINT passages_message_fkey FOREIGN KEY (message) REFERENCES public.history(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.procrastinate_events
    ADD CONSTRAINT procrastinate_events_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.procrastinate_jobs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.procrastinate_jobs
    ADD CONSTRAINT procrastinate_jobs_worker_id_fkey FOREIGN KEY (worker_id) REFERENCES public.procrastinate_workers(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.procrastinate_periodic_defers
    ADD CONSTRAINT procrastinate_periodic_defers_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.procrastinate_jobs(id);
ALTER TABLE ONLY public.readings
    ADD CONSTRAINT readings_file_fkey FOREIGN KEY (file) REFERENCES public.files(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.skills
    ADD CONSTRAINT skills_file_fkey FOREIGN KEY (file) REFERENCES public.files(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.vectors
    ADD CONSTRAINT vectors_passage_fkey FOREIGN KEY (passage) REFERENCES public.passages(id) ON DELETE CASCADE;
