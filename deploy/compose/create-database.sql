-- Makes bx's database and users. Postgres's image runs this once, on an empty data volume. For any
-- other server, set BX_OWNER_PASSWORD and BX_APPLICATION_PASSWORD, and run it with psql 15 or later
-- as a user who has CREATEROLE and CREATEDB.
\set ON_ERROR_STOP on

\getenv owner_password BX_OWNER_PASSWORD
\if :{?owner_password}
\else
  \set owner_password `cat /run/secrets/postgres/owner`
\endif
\getenv application_password BX_APPLICATION_PASSWORD
\if :{?application_password}
\else
  \set application_password `cat /run/secrets/postgres/application`
\endif
SELECT '' IN (:'owner_password', :'application_password') AS lacks_password \gset
\if :lacks_password
  DO $$ BEGIN RAISE 'Set BX_OWNER_PASSWORD and BX_APPLICATION_PASSWORD.'; END $$;
\endif

-- Migrations run as the owner. The roles run as a user who cannot change the schema or the audit log.
BEGIN;
CREATE ROLE bx_app NOLOGIN;
CREATE ROLE bx_owner LOGIN PASSWORD :'owner_password' IN ROLE bx_app;
CREATE ROLE bx LOGIN PASSWORD :'application_password' IN ROLE bx_app;
-- Only a superuser may give a database to a role that it does not belong to.
GRANT bx_owner TO CURRENT_USER;
COMMIT;
CREATE DATABASE bx OWNER bx_owner;

-- On some managed servers this schema belongs to the administrator, not to the database's owner.
\connect bx
GRANT USAGE, CREATE ON SCHEMA public TO bx_owner;
