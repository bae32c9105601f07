/** Chinese has no singular, so it has every key of the English but those ending in `_one`. */
export type Translation<T> = {
  [Key in keyof T as Key extends `${string}_one` ? never : Key]: T[Key] extends string
    ? string
    : Translation<T[Key]>;
};
