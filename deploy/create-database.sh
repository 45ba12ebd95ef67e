#!/bin/sh
# Run by the Postgres image on its first start. The product's user is not a superuser.
psql --no-psqlrc --quiet --set ON_ERROR_STOP=1 --username postgres <<SQL
CREATE ROLE physalia LOGIN CREATEDB CREATEROLE PASSWORD '$(cat "$PHYSALIA_PASSWORD_FILE")';
CREATE DATABASE physalia OWNER physalia;
SQL
