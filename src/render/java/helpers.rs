//! The members that a suite in Java defines for itself, so that it needs no library but JUnit.

use std::collections::BTreeSet;

use crate::render::tree::{Helper, Member};
use crate::render::{Framework, Style, templates};

const SET_FIELD: &str = r#"private static void setField({java.lang.Object} target, {java.lang.String} name, {java.lang.Object} value) {
    for ({java.lang.Class}<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
        for ({java.lang.reflect.Field} field : type.getDeclaredFields()) {
            if (field.getName().equals(name)) {
                try {
                    field.setAccessible(true);
                    field.set(target, value);
                    return;
                } catch ({java.lang.ReflectiveOperationException} e) {
                    throw new {java.lang.AssertionError}(e);
                }
            }
        }
    }
    throw new {java.lang.AssertionError}("no field " + name);
}"#;

const SET_HIDDEN_FIELD: &str = "\
private static void setHiddenField({java.lang.Object} target, {java.lang.Class}<?> owner, {java.lang.String} name, {java.lang.Object} value) {
    try {
        {java.lang.reflect.Field} field = owner.getDeclaredField(name);
        field.setAccessible(true);
        field.set(target, value);
    } catch ({java.lang.ReflectiveOperationException} e) {
        throw new {java.lang.AssertionError}(e);
    }
}";

const INVOKE_METHOD: &str = r#"private static void invokeMethod({java.lang.Object} target, {java.lang.String} name, {java.lang.Object}... arguments) {
    for ({java.lang.Class}<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
        for ({java.lang.reflect.Method} method : type.getDeclaredMethods()) {
            if (method.getName().equals(name)
                    && method.getParameterCount() == arguments.length) {
                try {
                    method.setAccessible(true);
                    method.invoke(target, arguments);
                    return;
                } catch ({java.lang.reflect.InvocationTargetException} e) {
                    if (e.getCause() instanceof {java.lang.RuntimeException}) {
                        throw ({java.lang.RuntimeException}) e.getCause();
                    }
                    throw new {java.lang.AssertionError}(e.getCause());
                } catch ({java.lang.ReflectiveOperationException} e) {
                    throw new {java.lang.AssertionError}(e);
                }
            }
        }
    }
    throw new {java.lang.AssertionError}("no method " + name);
}"#;

const REPEAT: &str = r#"private static {java.lang.String} repeat({java.lang.String} text, int times) {
    return {java.lang.String}.join("", {java.util.Collections}.nCopies(times, text));
}"#;

const ROUND_TRIP: &str = r#"@{java.lang.SuppressWarnings}("unchecked")
private static <T> T roundTrip(T original) throws {java.io.IOException}, {java.lang.ClassNotFoundException} {
    {java.io.ByteArrayOutputStream} bytes = new {java.io.ByteArrayOutputStream}();
    try ({java.io.ObjectOutputStream} out = new {java.io.ObjectOutputStream}(bytes)) {
        out.writeObject(original);
    }
    {java.io.InputStream} in = new {java.io.ByteArrayInputStream}(bytes.toByteArray());
    return (T) new {java.io.ObjectInputStream}(in).readObject();
}"#;

/// It leaves out the parts of a control, which depend on the look and feel.
const CHILDREN: &str = "\
private static <T> {java.util.List}<T> children({java.awt.Container} parent, {java.lang.Class}<T> type) {
    {java.util.List}<T> found = new {java.util.ArrayList}<>();
    for ({java.awt.Component} child : parent.getComponents()) {
        boolean isControl = child instanceof {javax.swing.JComboBox}
                || child instanceof {javax.swing.JScrollBar}
                || child instanceof {javax.swing.JSpinner};
        if (type.isInstance(child)) {
            found.add(type.cast(child));
        } else if (child instanceof {java.awt.Container} && !isControl) {
            found.addAll(children(({java.awt.Container}) child, type));
        }
    }
    return found;
}";

const COMPILE: &str = r#"private static {com.sun.source.util.JavacTask} compile({java.lang.String} source) throws {java.io.IOException} {
    {javax.tools.JavaCompiler} javac = {javax.tools.ToolProvider}.getSystemJavaCompiler();
    {javax.tools.StandardJavaFileManager} files = javac.getStandardFileManager(null, null, null);
    files.setLocation({javax.tools.StandardLocation}.CLASS_PATH, {java.util.Collections}.emptyList());
    {java.net.URI} uri = {java.net.URI}.create("string:///Sample.java");
    {javax.tools.JavaFileObject} file = new {javax.tools.SimpleJavaFileObject}(uri, {javax.tools.JavaFileObject}.Kind.SOURCE) {
        @{java.lang.Override}
        public {java.lang.CharSequence} getCharContent(boolean ignoresErrors) {
            return source;
        }
    };
    {com.sun.source.util.JavacTask} task = ({com.sun.source.util.JavacTask}) javac.getTask(null, files, new {javax.tools.DiagnosticCollector}<>(),
            {java.util.Collections}.singleton("-proc:none"), null, {java.util.Collections}.singleton(file));
    task.analyze();
    return task;
}"#;

const UNIT_OF: &str = r#"private static {com.sun.source.tree.CompilationUnitTree} unitOf({com.sun.source.util.JavacTask} task) {
    {javax.lang.model.element.TypeElement} sample = task.getElements().getTypeElement("Sample");
    return {com.sun.source.util.Trees}.instance(task).getPath(sample).getCompilationUnit();
}"#;

const PATH_TO: &str = "\
private static {com.sun.source.util.TreePath} pathTo({com.sun.source.util.JavacTask} task, {com.sun.source.tree.Tree} tree) {
    return {com.sun.source.util.Trees}.instance(task).getPath(unitOf(task), tree);
}";

const FIND: &str = "\
private static <T> T find({com.sun.source.util.JavacTask} task, {java.lang.Class}<T> type, int index) {
    {com.sun.source.util.Trees} trees = {com.sun.source.util.Trees}.instance(task);
    {java.util.Set}<{java.lang.Object}> parts = new {java.util.LinkedHashSet}<>();
    new {com.sun.source.util.TreeScanner}<{java.lang.Void}, {java.lang.Void}>() {
        @{java.lang.Override}
        public {java.lang.Void} scan({com.sun.source.tree.Tree} tree, {java.lang.Void} unused) {
            if (tree != null) {
                {com.sun.source.util.TreePath} path = pathTo(task, tree);
                {java.util.Collections}.addAll(parts, tree, trees.getElement(path), trees.getTypeMirror(path));
            }
            return super.scan(tree, unused);
        }
    }.scan(unitOf(task), null);
    return type.cast(parts.stream().filter(type::isInstance).toArray()[index]);
}";

/// Takes the place of [`THROWING_RUNNABLE`] before JUnit 4.13.
const THROWING_ACTION: &str = "\
private interface ThrowingAction {
    void run() throws {java.lang.Throwable};
}";

const THROWING_RUNNABLE: &str = "{org.junit.function.ThrowingRunnable}";

const ASSERT_THROWS: &str = r#"private static {java.lang.Throwable} assertThrows({java.lang.Class}<?> expected, ThrowingAction action) {
    try {
        action.run();
    } catch ({java.lang.Throwable} thrown) {
        if (expected.isInstance(thrown)) {
            return thrown;
        }
        throw new {java.lang.AssertionError}("unexpected exception", thrown);
    }
    throw new {java.lang.AssertionError}("expected " + expected.getName());
}"#;

const ASSERT_DOES_NOT_THROW: &str = r#"private static void assertDoesNotThrow(ThrowingAction action) {
    try {
        action.run();
    } catch ({java.lang.Throwable} thrown) {
        throw new {java.lang.AssertionError}("unexpected exception", thrown);
    }
}"#;

/// TestNG has no temporary folders of its own.
const TESTNG_TEMP_DIR: &str = r#"@{org.testng.annotations.BeforeMethod}(alwaysRun = true)
public void createTempDir() throws {java.io.IOException} {
    tempDir = {java.nio.file.Files}.createTempDirectory("test");
}

@{org.testng.annotations.AfterMethod}(alwaysRun = true)
public void deleteTempDir() throws {java.io.IOException} {
    try ({java.util.stream.Stream}<{java.nio.file.Path}> paths = {java.nio.file.Files}.walk(tempDir)) {
        paths.sorted({java.util.Comparator}.reverseOrder())
                .map({java.nio.file.Path}::toFile)
                .forEach({java.io.File}::delete);
    }
}"#;

pub(super) fn temp_dir(style: &Style) -> Member {
    templates::member(match style.framework {
        Framework::Junit5 => "@{org.junit.jupiter.api.io.TempDir}\n{java.nio.file.Path} tempDir;",
        Framework::Junit4 => {
            "@{org.junit.Rule}\n\
             public final {org.junit.rules.TemporaryFolder} tempDir = new {org.junit.rules.TemporaryFolder}();"
        }
        Framework::TestNg => "private {java.nio.file.Path} tempDir;",
    })
}

pub(super) fn methods(used: &BTreeSet<Helper>, style: &Style) -> Vec<Member> {
    let uses = |helper| used.contains(&helper);
    let takes_action = uses(Helper::AssertThrows) || uses(Helper::AssertDoesNotThrow);
    let needs_paths = uses(Helper::Find) || uses(Helper::PathTo);
    let action = match style.framework {
        _ if style.is_before_4_13 => "ThrowingAction",
        Framework::TestNg => "{org.testng.Assert}.ThrowingRunnable",
        _ => THROWING_RUNNABLE,
    };
    let makes_temp_dir = uses(Helper::TempDir) && style.framework == Framework::TestNg;
    [
        (makes_temp_dir, TESTNG_TEMP_DIR),
        (uses(Helper::SetField), SET_FIELD),
        (uses(Helper::SetHiddenField), SET_HIDDEN_FIELD),
        (uses(Helper::InvokeMethod), INVOKE_METHOD),
        (uses(Helper::Repeat), REPEAT),
        (uses(Helper::RoundTrip), ROUND_TRIP),
        (uses(Helper::Children), CHILDREN),
        (uses(Helper::Compile), COMPILE),
        (uses(Helper::Find), FIND),
        (needs_paths, PATH_TO),
        (needs_paths, UNIT_OF),
        (takes_action && style.is_before_4_13, THROWING_ACTION),
        (uses(Helper::AssertThrows), ASSERT_THROWS),
        (uses(Helper::AssertDoesNotThrow), ASSERT_DOES_NOT_THROW),
    ]
    .into_iter()
    .filter(|(is_used, _)| *is_used)
    .map(|(_, source)| templates::member(&source.replace("ThrowingAction", action)))
    .collect()
}
