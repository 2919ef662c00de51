-- Brings a table of version 1 to version 2, on PostgreSQL and H2. Nodes of the former release can go on using it.
alter table transient_retry_calls add column if not exists application varchar(100);
alter table transient_retry_calls add column if not exists route varchar(40);
