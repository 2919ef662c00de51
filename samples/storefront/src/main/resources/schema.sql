create table if not exists shelf (
    name  varchar(20) primary key,
    items int not null
);

create table if not exists orders (
    id    varchar(36) primary key,
    cents int not null
);

insert into shelf
select * from (values ('north', 100), ('south', 100))
where not exists (select 1 from shelf);
