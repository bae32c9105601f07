import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

/** A blob's row can name an object, which is listed for deletion whichever way the row goes. */
export class ObjectStore1798156800056 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE dead_objects (id uuid PRIMARY KEY, tenant text NOT NULL);
      ALTER TABLE dead_objects ENABLE ROW LEVEL SECURITY;
      CREATE POLICY own_tenant ON dead_objects USING (tenant = current_setting('bx.tenant', true));
      GRANT SELECT, INSERT, DELETE ON dead_objects TO bx_app;

      CREATE FUNCTION list_dead_object() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        INSERT INTO dead_objects VALUES (OLD.object_id, OLD.tenant) ON CONFLICT DO NOTHING;
        RETURN NULL;
      END $$;
    `);
    for (const table of ['files', 'artifacts', 'call_chunks', 'snapshot_chunks']) {
      await runner.query(`
        ALTER TABLE ${table} ADD object_id uuid;
        CREATE TRIGGER list_dead_object AFTER DELETE OR UPDATE OF object_id ON ${table}
          FOR EACH ROW WHEN (OLD.object_id IS NOT NULL) EXECUTE FUNCTION list_dead_object();
      `);
    }
    await runner.query('GRANT UPDATE (object_id) ON files, artifacts TO bx_app');
  }

  down = refuseToGoBack;
}
