import { Column, Entity, PrimaryColumn } from '../database/mapping.js';

/** One row: the secret behind the hashes and disguises that must outlast a rotation of the key. */
@Entity('lasting_secret')
export class LastingSecretEntity {
  /** Always empty. It lets the row be resealed like any tenant's. */
  @PrimaryColumn('text', { default: '' }) tenant!: string;
  @Column('bytea') sealedSecret!: Buffer;
}
