import { CallEntity } from '@bx/journal';
import { Column, Entity, ForeignKey, PrimaryColumn } from '@bx/runtime';

/** What a write adds to a running total. It counts unless the write is known not to be applied. */
@Entity('reservations')
export class ReservationEntity {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('text') totalKey!: string;
  @PrimaryColumn('uuid') @ForeignKey(() => CallEntity) callId!: string;
  @Column('bytea') sealedAmount!: Buffer;
}
