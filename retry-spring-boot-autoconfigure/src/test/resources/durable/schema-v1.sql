-- The table of stored calls and dead letters, for PostgreSQL and H2.
create table if not exists transient_retry_calls (
    -- The columns of db-scheduler
    task_name varchar(40) not null,
    task_instance varchar(40) not null,
    task_data bytea not null,
    execution_time timestamp with time zone not null,
    picked boolean not null,
    picked_by varchar(50),
    last_success timestamp with time zone,
    last_failure timestamp with time zone,
    consecutive_failures integer,
    last_heartbeat timestamp with time zone,
    version bigint not null,
    -- The columns of Transient Retry
    policy varchar(255) not null,
    stored_at timestamp with time zone not null,
    dead boolean not null,
    dead_reason varchar(40),
    primary key (task_name, task_instance)
);
create index if not exists transient_retry_calls_due on transient_retry_calls (execution_time);
create index if not exists transient_retry_calls_beat on transient_retry_calls (last_heartbeat);
create index if not exists transient_retry_calls_age on transient_retry_calls (dead, policy, stored_at, task_instance);
