// What entities and their queries use of TypeORM. Its index would also load the engine and every
// driver, which a command that opens no database should not wait for.

export type { FindManyOptions } from 'typeorm';
export { Column } from 'typeorm/decorator/columns/Column.js';
export { PrimaryColumn } from 'typeorm/decorator/columns/PrimaryColumn.js';
export { VirtualColumn } from 'typeorm/decorator/columns/VirtualColumn.js';
export { Entity } from 'typeorm/decorator/entity/Entity.js';
export { ForeignKey } from 'typeorm/decorator/ForeignKey.js';
export { Any } from 'typeorm/find-options/operator/Any.js';
export { IsNull } from 'typeorm/find-options/operator/IsNull.js';
export { LessThan } from 'typeorm/find-options/operator/LessThan.js';
export { Not } from 'typeorm/find-options/operator/Not.js';
