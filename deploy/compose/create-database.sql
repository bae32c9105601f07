-- Postgres's image runs this once, with psql, on an empty data volume.
\set owner_password `cat /run/secrets/postgres/owner`
\set application_password `cat /run/secrets/postgres/application`

-- Migrations run as the owner. The roles run as a user who cannot change the schema or the audit log.
CREATE ROLE bx_app NOLOGIN;
CREATE ROLE bx_owner LOGIN PASSWORD :'owner_password' IN ROLE bx_app;
CREATE ROLE bx LOGIN PASSWORD :'application_password' IN ROLE bx_app;
CREATE DATABASE bx OWNER bx_owner;
