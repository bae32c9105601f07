import { Column, Entity, PrimaryColumn } from '@bx/runtime';

/** A wrong key that was tried lately. It belongs to no tenant. */
@Entity('failed_attempts')
export class FailedAttemptEntity {
  @PrimaryColumn('text') network!: string;
  /** A keyed hash of the guess, so that the same guess counts once. */
  @PrimaryColumn('bytea') fingerprint!: Buffer;
  @Column('timestamptz', { default: () => 'now()' }) at!: Date;
}
