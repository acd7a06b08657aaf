import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.regex.*;
import java.util.stream.*;
import javax.lang.model.element.*;
import javax.lang.model.type.TypeKind;
import javax.tools.*;

/** Prints every call in a folder of Java, with the declaration that javac binds it to. */
public class JavaCalls {
  static final String OUTSIDE = "-\t0";
  static final String UNKNOWN = "?\t0";

  static Path root;
  static Trees trees;
  static final Map<Element, String> declarations = new HashMap<>();
  static final PrintWriter out = new PrintWriter(System.out, false, StandardCharsets.UTF_8);

  public static void main(String[] arguments) throws IOException {
    root = Path.of(arguments[0]).toRealPath();
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    StandardJavaFileManager files = compiler.getStandardFileManager(d -> {}, null, StandardCharsets.UTF_8);
    files.setLocationFromPaths(
        StandardLocation.CLASS_PATH, find(Path.of(System.getenv("DEPENDENCIES")), ".jar"));
    // Missing libraries must not stop attribution: their calls become unknown.
    List<String> options = List.of("-proc:none", "-Xmaxerrs", "1000000", "-XDshould-stop.ifError=FLOW");
    JavacTask task = (JavacTask) compiler.getTask(
        null, files, d -> {}, options, null, files.getJavaFileObjectsFromPaths(find(root, ".java")));
    trees = Trees.instance(task);
    Iterable<? extends CompilationUnitTree> units = task.parse();
    task.analyze();
    for (CompilationUnitTree unit : units) new Declarations(unit).scan(unit, null);
    for (CompilationUnitTree unit : units) new Calls(unit).scan(unit, null);
    out.flush();
  }

  static List<Path> find(Path folder, String suffix) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths
          .filter(p -> p.toString().endsWith(suffix) && !p.endsWith("module-info.java"))
          .filter(Files::exists)
          .collect(Collectors.toList());
    }
  }

  /** A scanner that knows positions in one file. */
  static class FileScanner extends TreePathScanner<Void, Void> {
    final CompilationUnitTree unit;
    final String path;
    final String text;

    FileScanner(CompilationUnitTree unit) throws IOException {
      this.unit = unit;
      path = root.relativize(Path.of(unit.getSourceFile().toUri())).toString().replace('\\', '/');
      text = unit.getSourceFile().getCharContent(true).toString();
    }

    long start(Tree tree) {
      return trees.getSourcePositions().getStartPosition(unit, tree);
    }

    /** Negative for what the compiler added. */
    long end(Tree tree) {
      return trees.getSourcePositions().getEndPosition(unit, tree);
    }

    String place(long position) {
      return path + "\t" + unit.getLineMap().getLineNumber(position);
    }
  }

  static class Declarations extends FileScanner {
    Declarations(CompilationUnitTree unit) throws IOException {
      super(unit);
    }

    void declare(Tree tree, Tree before, Name name) {
      if (end(tree) < 0 || name.length() == 0) return;
      Matcher found = Pattern.compile("(?<![\\w$])" + Pattern.quote(name.toString()) + "(?![\\w$])").matcher(text);
      if (found.find((int) Math.max(start(tree), end(before)))) {
        declarations.put(trees.getElement(getCurrentPath()), place(found.start()));
      }
    }

    @Override
    public Void visitClass(ClassTree tree, Void unused) {
      declare(tree, tree.getModifiers(), tree.getSimpleName());
      return super.visitClass(tree, unused);
    }

    @Override
    public Void visitMethod(MethodTree tree, Void unused) {
      if (tree.getReturnType() != null) {
        declare(tree, tree.getReturnType(), tree.getName());
      } else {
        declare(tree, tree.getModifiers(), ((ClassTree) getCurrentPath().getParentPath().getLeaf()).getSimpleName());
      }
      return super.visitMethod(tree, unused);
    }
  }

  static class Calls extends FileScanner {
    Calls(CompilationUnitTree unit) throws IOException {
      super(unit);
    }

    void print(Tree named, String callee) {
      if (named instanceof ParameterizedTypeTree generic) {
        print(generic.getType(), callee);
      } else if (named instanceof AnnotatedTypeTree annotated) {
        print(annotated.getUnderlyingType(), callee);
      } else if (end(named) >= 0) {
        Object name = named instanceof MemberSelectTree select ? select.getIdentifier()
            : named instanceof MemberReferenceTree reference ? reference.getName() : named;
        out.println(place(end(named) - 1) + "\t" + name + "\t" + callee);
      }
    }

    String callee(Element element) {
      if (!(element instanceof ExecutableElement) || element.asType().getKind() == TypeKind.ERROR) return UNKNOWN;
      if (declarations.containsKey(element)) return declarations.get(element);
      String owner = declarations.get(element.getEnclosingElement());
      if (owner == null) return OUTSIDE;
      // Of the members that nobody wrote, only a default constructor has a stand-in: its class.
      return element.getKind() == ElementKind.CONSTRUCTOR ? owner : UNKNOWN;
    }

    /** The constructor that an anonymous class passes its arguments on to. */
    String anonymousBase(NewClassTree tree) {
      Element base = trees.getElement(new TreePath(getCurrentPath(), tree.getIdentifier()));
      if (base == null || base.asType().getKind() == TypeKind.ERROR) return UNKNOWN;
      if (base.getKind().isInterface()) return declarations.getOrDefault(base, OUTSIDE);
      for (Tree member : tree.getClassBody().getMembers()) {
        if (member instanceof MethodTree method && method.getReturnType() == null
            && method.getBody().getStatements().get(0) instanceof ExpressionStatementTree first) {
          return callee(trees.getElement(new TreePath(getCurrentPath(), first.getExpression())));
        }
      }
      return UNKNOWN;
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree tree, Void unused) {
      print(tree.getMethodSelect(), callee(trees.getElement(getCurrentPath())));
      return super.visitMethodInvocation(tree, unused);
    }

    @Override
    public Void visitNewClass(NewClassTree tree, Void unused) {
      if (getCurrentPath().getParentPath().getLeaf() instanceof VariableTree constant
          && trees.getElement(getCurrentPath().getParentPath()) instanceof VariableElement variable
          && variable.getKind() == ElementKind.ENUM_CONSTANT) {
        long position = Math.max(start(constant), end(constant.getModifiers()));
        out.println(place(text.indexOf(constant.getName().toString(), (int) position))
            + "\t" + constant.getName() + "\t" + UNKNOWN);
      } else if (tree.getClassBody() != null) {
        print(tree.getIdentifier(), anonymousBase(tree));
      } else {
        print(tree.getIdentifier(), callee(trees.getElement(getCurrentPath())));
      }
      return super.visitNewClass(tree, unused);
    }

    /** Whether a method reference is a call is a matter of taste, so it is not judged. */
    @Override
    public Void visitMemberReference(MemberReferenceTree tree, Void unused) {
      print(tree.getMode() == MemberReferenceTree.ReferenceMode.NEW ? tree.getQualifierExpression() : tree, UNKNOWN);
      return super.visitMemberReference(tree, unused);
    }
  }
}
