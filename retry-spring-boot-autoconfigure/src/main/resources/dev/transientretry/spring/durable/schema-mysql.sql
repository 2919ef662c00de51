-- The table of stored calls and dead letters, for MySQL and MariaDB. Times are in UTC.
create table if not exists transient_retry_calls (
    -- The columns of db-scheduler
    task_name varchar(40) not null,
    task_instance varchar(40) not null,
    task_data longblob not null,
    execution_time datetime(6) not null,
    picked boolean not null,
    picked_by varchar(50),
    last_success datetime(6),
    last_failure datetime(6),
    consecutive_failures integer,
    last_heartbeat datetime(6),
    version bigint not null,
    -- The columns of Transient Retry
    policy varchar(255) not null,
    stored_at datetime(6) not null,
    dead boolean not null,
    dead_reason varchar(40),
    application varchar(100),
    route varchar(40),
    primary key (task_name, task_instance),
    index by_due (execution_time),
    index by_beat (last_heartbeat),
    index by_age (dead, policy, stored_at, task_instance)
) engine = InnoDB character set utf8mb4 collate utf8mb4_bin;
