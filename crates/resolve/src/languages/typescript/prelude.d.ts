// The built-in types through which a project's own values pass. Other members count as outside calls.
// An iterator's index signature stands for the items that it yields.
// @ts-nocheck

interface Iterable<T> {
  [Symbol.iterator](): Iterator<T>;
}
interface Iterator<T> extends Iterable<T> {
  [index: number]: T;
  next(): { value: T };
}
type IterableIterator<T> = Iterator<T>;
type Generator<T> = Iterator<T>;
type AsyncIterable<T> = Iterator<T>;
type AsyncIterableIterator<T> = Iterator<T>;
type AsyncGenerator<T> = Iterator<T>;

type Visit<T, R> = (item: T, index: number) => R;

declare class Array<T> implements Iterable<T> {
  [index: number]: T;
  static from<U>(items: Iterable<U>): U[];
  static from<U, R>(items: Iterable<U>, convert: Visit<U, R>): R[];
  at(index: number): T;
  concat(...items: unknown[]): T[];
  every(test: Visit<T, unknown>): boolean;
  filter(test: Visit<T, unknown>): T[];
  find(test: Visit<T, unknown>): T;
  findIndex(test: Visit<T, unknown>): number;
  findLast(test: Visit<T, unknown>): T;
  flatMap<R>(convert: Visit<T, R[] | R>): R[];
  forEach(visit: Visit<T, void>): void;
  map<R>(convert: Visit<T, R>): R[];
  some(test: Visit<T, unknown>): boolean;
  reduce<R>(step: (total: R, item: T) => R, start: R): R;
  sort(compare: (a: T, b: T) => number): T[];
  toSorted(compare: (a: T, b: T) => number): T[];
  reverse(): T[];
  slice(start?: number, end?: number): T[];
  splice(start: number, count?: number): T[];
  pop(): T;
  shift(): T;
  entries(): Iterator<[number, T]>;
  values(): Iterator<T>;
}
type ReadonlyArray<T> = T[];
type ArrayLike<T> = T[];
declare class tuple<T> extends Array<T> {}

declare class Map<K, V> implements Iterable<[K, V]> {
  constructor(entries?: Iterable<[K, V]>);
  get(key: K): V;
  forEach(visit: (value: V, key: K) => void): void;
  entries(): Iterator<[K, V]>;
  keys(): Iterator<K>;
  values(): Iterator<V>;
}
declare class WeakMap<K, V> extends Map<K, V> {}
type ReadonlyMap<K, V> = Map<K, V>;

declare class Set<T> implements Iterable<T> {
  constructor(items?: Iterable<T>);
  forEach(visit: (item: T) => void): void;
  values(): Iterator<T>;
}
type ReadonlySet<T> = Set<T>;

declare class WeakRef<T> {
  constructor(target: T);
  deref(): T;
}

declare class Promise<T> {
  constructor(run: (resolve: Settle, reject: Settle) => void);
  static resolve<U>(value: Promise<U> | U): Promise<U>;
  static all<U>(values: Iterable<Promise<U> | U>): Promise<U[]>;
  then<R>(next: (value: T) => Promise<R> | R): Promise<R>;
  catch(recover: unknown): Promise<T>;
  finally(finish: unknown): Promise<T>;
}
type PromiseLike<T> = Promise<T>;

declare class String {}

declare class Object {
  static assign<A, B, C>(target: A, source: B, more?: C): A & B & C;
  static create<T>(prototype: T): T;
  static freeze<T>(value: T): T;
  static entries<V>(table: Record<string, V>): [string, V][];
  static values<V>(table: Record<string, V>): V[];
  static keys(table: unknown): string[];
}

interface Record<K, V> {
  [key: string]: V;
}
type NonNullable<T> = T;
type Omit<T, K> = T;
type Partial<T> = T;
type Pick<T, K> = T;
type Readonly<T> = T;
type Required<T> = T;
type Exclude<T, U> = T;
type Extract<T, U> = T;

// React hands back what it was given.

interface Context<T> {}
declare function createContext<T>(initial: T): Context<T>;
declare function useContext<T>(context: Context<T>): T;
declare function useMemo<T>(make: () => T, inputs: unknown): T;
declare function useRef<T>(initial: T): { current: T };
declare function useState<T>(initial: (() => T) | T): [T, SetState];
