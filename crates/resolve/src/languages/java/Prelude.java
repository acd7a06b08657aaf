// The types of the standard library through which a project's types flow, and the results that decide
// between overloads. A member that is not listed belongs to the library all the same.

interface Array<T> extends Iterable<T> { int length = 0; T element(); Array<T> clone(); }

interface Comparable<T> { int compareTo(T other); }
interface Appendable {}
interface CharSequence { int length(); char charAt(int i); CharSequence subSequence(int a, int b); }
interface String extends CharSequence, Comparable<String> {
  String substring(); String trim(); String strip(); String toLowerCase(); String toUpperCase(); String concat();
  String replace(); String replaceAll(); String replaceFirst(); String intern(); String repeat(); String formatted();
  static String valueOf(); static String format(); static String join();
  String[] split(); char[] toCharArray(); byte[] getBytes();
  int indexOf(); int lastIndexOf(); int codePointAt();
  boolean isEmpty(); boolean isBlank(); boolean contains(); boolean startsWith(); boolean endsWith();
  boolean equalsIgnoreCase(); boolean matches();
}
interface StringBuilder extends CharSequence, Appendable { StringBuilder append(); StringBuilder insert(); String substring(); }
interface StringBuffer extends CharSequence, Appendable { StringBuffer append(); }
interface Integer { int MAX_VALUE = 0, MIN_VALUE = 0; static Integer valueOf(); static int parseInt(); int intValue(); }
interface Long { long MAX_VALUE = 0, MIN_VALUE = 0; static Long valueOf(); static long parseLong(); long longValue(); }
interface Byte { static Byte valueOf(); }
interface Short { static Short valueOf(); }
interface Character { static Character valueOf(); static char toLowerCase(); static char toUpperCase(); }
interface Float { static Float valueOf(); static float parseFloat(); static float intBitsToFloat(); }
interface Double { static Double valueOf(); static double parseDouble(); static double longBitsToDouble(); }
interface Boolean { Boolean TRUE = null, FALSE = null; static Boolean valueOf(); static boolean parseBoolean(); }
interface Math { static <T> T min(T a, T b); static <T> T max(T a, T b); static <T> T abs(T a); }
interface Enum extends Comparable<Enum> { String name(); int ordinal(); }
interface Type {}
interface AnnotatedElement { <A> A getAnnotation(Class<A> type); }
interface Class<T> extends Type, AnnotatedElement {
  T cast(Object value); T newInstance(); T[] getEnumConstants(); String getName(); String getSimpleName();
  Class getSuperclass(); Class getComponentType(); Class[] getInterfaces();
  Method getMethod(); Method[] getMethods(); Method[] getDeclaredMethods(); Constructor<T> getDeclaredConstructor();
}
interface Member { String getName(); Class getDeclaringClass(); }
interface Executable extends Member, AnnotatedElement { Class[] getParameterTypes(); }
interface Method extends Executable { Class getReturnType(); }
interface Constructor<T> extends Executable { T newInstance(); }
interface Field extends Member, AnnotatedElement { Class getType(); }
interface Objects { static <T> T requireNonNull(T value); static <T> T requireNonNullElse(T value, T other); }

interface Path {
  static Path of(); Path resolve(); Path relativize(); Path normalize(); Path toAbsolutePath(); Path getParent(); Path getFileName();
  File toFile();
}
interface Paths { static Path get(); }
interface File { Path toPath(); File getParentFile(); String getName(); String getPath(); String getAbsolutePath(); }

interface Runnable { void run(); }
interface Callable<T> { T call(); }
interface Supplier<T> { T get(); }
interface Consumer<T> { void accept(T value); }
interface BiConsumer<T, U> { void accept(T first, U second); }
interface Function<T, R> { R apply(T value); }
interface BiFunction<T, U, R> { R apply(T first, U second); }
interface UnaryOperator<T> extends Function<T, T> {}
interface BinaryOperator<T> extends BiFunction<T, T, T> {}
interface Predicate<T> { boolean test(T value); }
interface BiPredicate<T, U> { boolean test(T first, U second); }
interface ToIntFunction<T> { int applyAsInt(T value); }
interface ToLongFunction<T> { long applyAsLong(T value); }
interface ToDoubleFunction<T> { double applyAsDouble(T value); }
interface Comparator<T> { int compare(T first, T second); }

interface Iterator<T> { T next(); boolean hasNext(); void forEachRemaining(Consumer<T> action); }
interface ListIterator<T> extends Iterator<T> { T previous(); }
interface Enumeration<T> { T nextElement(); }
interface Spliterator<T> { boolean tryAdvance(Consumer<T> action); void forEachRemaining(Consumer<T> action); }
interface Iterable<T> { Iterator<T> iterator(); Spliterator<T> spliterator(); void forEach(Consumer<T> action); }
interface Collection<T> extends Iterable<T> {
  int size(); boolean isEmpty(); void clear(); boolean add(T item); boolean contains(Object item); boolean removeIf(Predicate<T> test);
  Stream<T> stream(); Stream<T> parallelStream(); Object[] toArray(); <A> A[] toArray(A[] into);
}
interface List<T> extends Collection<T> {
  static <E> List<E> of(E... items); static <E> List<E> copyOf(Collection<E> items);
  T get(int i); T set(int i, T item); T remove(int i); T getFirst(); T getLast(); int indexOf(Object item);
  List<T> subList(int from, int to); List<T> reversed(); ListIterator<T> listIterator();
  void sort(Comparator<T> order); void replaceAll(UnaryOperator<T> change);
}
interface Set<T> extends Collection<T> { static <E> Set<E> of(E... items); static <E> Set<E> copyOf(Collection<E> items); }
interface SortedSet<T> extends Set<T> { T first(); T last(); Comparator<T> comparator(); }
interface NavigableSet<T> extends SortedSet<T> { T floor(T item); T ceiling(T item); T lower(T item); T higher(T item); }
interface Queue<T> extends Collection<T> { T peek(); T poll(); T remove(); T element(); T take(); }
interface Deque<T> extends Queue<T> {
  T pop(); T peekFirst(); T peekLast(); T pollFirst(); T pollLast(); T getFirst(); T getLast(); T removeFirst(); T removeLast();
}
interface AbstractCollection<T> extends Collection<T> {}
interface AbstractList<T> extends List<T> {}
interface AbstractSet<T> extends Set<T> {}
interface ArrayList<T> extends List<T> {}
interface CopyOnWriteArrayList<T> extends List<T> {}
interface Vector<T> extends List<T> {}
interface Stack<T> extends Vector<T> { T peek(); T pop(); }
interface LinkedList<T> extends List<T>, Deque<T> {}
interface ArrayDeque<T> extends Deque<T> {}
interface PriorityQueue<T> extends Queue<T> {}
interface BlockingQueue<T> extends Queue<T> {}
interface LinkedBlockingQueue<T> extends BlockingQueue<T> {}
interface ConcurrentLinkedQueue<T> extends Queue<T> {}
interface HashSet<T> extends Set<T> {}
interface LinkedHashSet<T> extends HashSet<T> {}
interface EnumSet<T> extends Set<T> {}
interface TreeSet<T> extends NavigableSet<T> {}

interface Map<K, V> {
  interface Entry<K, V> { K getKey(); V getValue(); }
  static <A, B> Map<A, B> of(A key, B value);
  V get(Object key); V getOrDefault(Object key, V other); V put(K key, V value); V putIfAbsent(K key, V value); V remove(Object key);
  V computeIfAbsent(K key, Function<K, V> make); V computeIfPresent(K key, BiFunction<K, V, V> change);
  V compute(K key, BiFunction<K, V, V> change); V merge(K key, V value, BinaryOperator<V> join);
  Set<K> keySet(); Collection<V> values(); Set<Entry<K, V>> entrySet(); void forEach(BiConsumer<K, V> action);
  int size(); boolean isEmpty(); void clear(); boolean containsKey(Object key);
}
interface SortedMap<K, V> extends Map<K, V> { K firstKey(); K lastKey(); Comparator<K> comparator(); }
interface NavigableMap<K, V> extends SortedMap<K, V> {
  Entry<K, V> firstEntry(); Entry<K, V> lastEntry(); Entry<K, V> floorEntry(K key); Entry<K, V> ceilingEntry(K key);
  Entry<K, V> lowerEntry(K key); Entry<K, V> higherEntry(K key);
  NavigableMap<K, V> headMap(); NavigableMap<K, V> tailMap(); NavigableMap<K, V> subMap(); NavigableMap<K, V> descendingMap();
}
interface AbstractMap<K, V> extends Map<K, V> {}
interface HashMap<K, V> extends Map<K, V> {}
interface LinkedHashMap<K, V> extends HashMap<K, V> {}
interface IdentityHashMap<K, V> extends Map<K, V> {}
interface WeakHashMap<K, V> extends Map<K, V> {}
interface EnumMap<K, V> extends Map<K, V> {}
interface TreeMap<K, V> extends NavigableMap<K, V> {}
interface ConcurrentMap<K, V> extends Map<K, V> {}
interface ConcurrentHashMap<K, V> extends ConcurrentMap<K, V> {}

interface Arrays { static <T> List<T> asList(T... items); static <T> Stream<T> stream(T[] items); static <A> A copyOf(A items); static <A> A copyOfRange(A items); }
interface Collections {
  static <T> List<T> singletonList(T item); static <T> Set<T> singleton(T item);
  static <T> List<T> emptyList(); static <T> Set<T> emptySet(); static <K, V> Map<K, V> emptyMap();
  static <T> List<T> unmodifiableList(List<T> items); static <T> Set<T> unmodifiableSet(Set<T> items);
  static <T> Collection<T> unmodifiableCollection(Collection<T> items); static <K, V> Map<K, V> unmodifiableMap(Map<K, V> map);
  static <T> void sort(List<T> items, Comparator<T> order); static <T> T max(Collection<T> items); static <T> T min(Collection<T> items);
}

interface Optional<T> {
  static <E> Optional<E> of(E value); static <E> Optional<E> ofNullable(E value);
  T get(); T orElse(T other); T orElseGet(Supplier<T> other); T orElseThrow(); boolean isPresent(); boolean isEmpty();
  Optional<T> filter(Predicate<T> test); Optional<T> or(Supplier<Optional<T>> other); Stream<T> stream();
  <R> Optional<R> map(Function<T, R> change); <R> Optional<R> flatMap(Function<T, Optional<R>> change);
  void ifPresent(Consumer<T> action); void ifPresentOrElse(Consumer<T> action, Runnable otherwise);
}
interface Stream<T> {
  static <E> Stream<E> of(E... items); static <E> Stream<E> concat(Stream<E> first, Stream<E> second);
  Stream<T> filter(Predicate<T> test); Stream<T> takeWhile(Predicate<T> test); Stream<T> dropWhile(Predicate<T> test);
  Stream<T> peek(Consumer<T> action); Stream<T> sorted(Comparator<T> order);
  Stream<T> distinct(); Stream<T> limit(); Stream<T> skip(); Stream<T> parallel();
  <R> Stream<R> map(Function<T, R> change); <R> Stream<R> flatMap(Function<T, Stream<R>> change);
  IntStream mapToInt(ToIntFunction<T> change); LongStream mapToLong(ToLongFunction<T> change); DoubleStream mapToDouble(ToDoubleFunction<T> change);
  void forEach(Consumer<T> action); void forEachOrdered(Consumer<T> action);
  boolean anyMatch(Predicate<T> test); boolean allMatch(Predicate<T> test); boolean noneMatch(Predicate<T> test);
  Optional<T> findFirst(); Optional<T> findAny(); Optional<T> min(Comparator<T> order); Optional<T> max(Comparator<T> order);
  Optional<T> reduce(BinaryOperator<T> join); T reduce(T start, BinaryOperator<T> join);
  List<T> toList(); Iterator<T> iterator(); long count();
}

interface Reference<T> { T get(); }
interface WeakReference<T> extends Reference<T> {}
interface SoftReference<T> extends Reference<T> {}
interface ThreadLocal<T> { T get(); }
interface InheritableThreadLocal<T> extends ThreadLocal<T> {}
interface AtomicReference<T> { T get(); T getAndSet(T value); T updateAndGet(UnaryOperator<T> change); }
interface AtomicReferenceArray<T> { T get(int i); int length(); }
interface Future<T> { T get(); }
interface CompletionStage<T> {
  <R> CompletableFuture<R> thenApply(Function<T, R> change); <R> CompletableFuture<R> thenCompose(Function<T, CompletionStage<R>> next);
  CompletableFuture<Void> thenAccept(Consumer<T> action); CompletableFuture<T> whenComplete(BiConsumer<T, Throwable> action);
}
interface CompletableFuture<T> extends Future<T>, CompletionStage<T> {
  static <E> CompletableFuture<E> completedFuture(E value); static <E> CompletableFuture<E> supplyAsync(Supplier<E> make); T join();
}

// Spring Data writes these for a project's repositories.
interface CrudRepository<T, I> {
  Optional<T> findById(I id); List<T> findAll(); List<T> findAllById(Iterable<I> ids); T save(T entity); List<T> saveAll(Iterable<T> entities);
}
interface ListCrudRepository<T, I> extends CrudRepository<T, I> {}
interface JpaRepository<T, I> extends CrudRepository<T, I> { T getReferenceById(I id); T saveAndFlush(T entity); }
interface MongoRepository<T, I> extends CrudRepository<T, I> { T insert(T entity); }
