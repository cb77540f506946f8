//! The mocks of a project that has no Mockito: a small helper in the suite, built on the JDK's proxies.

use super::literals::string;
use super::templates;
use super::tree::{Expr, Member, Type};
use crate::java::types::OBJECT;
use crate::testcase::units;

const ANY: &str = "private static final {java.lang.Object} ANY = new {java.lang.Object}();";

const STUB: &str = "\
private static <T> T stub({java.lang.Class}<T> type) {
    {java.lang.Class}<?>[] types = {type};
    return type.cast({java.lang.reflect.Proxy}.newProxyInstance(type.getClassLoader(), types, new StubHandler()));
}";

const ON: &str = "\
private static StubHandler.Call on({java.lang.Object} stub, {java.lang.String} method, {java.lang.Object}... arguments) {
    return ((StubHandler) {java.lang.reflect.Proxy}.getInvocationHandler(stub)).new Call(method, arguments);
}";

/// Up to the methods of `Call` that tests use. Released suites have a class with the same members,
/// to which merging adds those that new tests need.
const HANDLER: &str = r#"/** Answers as it was told to, or else with zero or null, and records its calls. */
private static final class StubHandler implements {java.lang.reflect.InvocationHandler} {
    private final {java.util.Deque}<Call> stubbed = new {java.util.ArrayDeque}<>();
    private final {java.util.List}<Call> received = new {java.util.ArrayList}<>();

    @{java.lang.Override}
    public {java.lang.Object} invoke({java.lang.Object} proxy, {java.lang.reflect.Method} method, {java.lang.Object}[] given) throws {java.lang.Throwable} {
        if (method.getDeclaringClass() == {java.lang.Object}.class) {
            return given == null ? method.invoke(this) : proxy == given[0];
        }
        Call call = new Call(method.getName(), given == null ? new {java.lang.Object}[0] : given);
        received.add(call);
        for (Call stub : stubbed) {
            if (stub.matches(call)) {
                return (stub.answers.size() > 1 ? stub.answers.pop() : stub.answers.peek()).to(call);
            }
        }
        {java.lang.Class}<?> type = method.getReturnType();
        return type == void.class ? null : {java.lang.reflect.Array}.get({java.lang.reflect.Array}.newInstance(type, 1), 0);
    }

    interface Answer {
        {java.lang.Object} to(Call invocation) throws {java.lang.Throwable};
    }

    final class Call {
        private final {java.lang.String} method;
        private final {java.lang.Object}[] arguments;
        private final {java.util.Deque}<Answer> answers = new {java.util.ArrayDeque}<>();

        Call({java.lang.String} method, {java.lang.Object}[] arguments) {
            this.method = method;
            this.arguments = arguments;
        }

        private boolean matches(Call call) {
            {java.lang.Object}[] given = call.arguments;
            boolean matches = method.equals(call.method) && arguments.length == given.length;
            for (int i = 0; matches && i < given.length; i++) {
                matches = arguments[i] == ANY || {java.util.Objects}.deepEquals(arguments[i], given[i]);
            }
            return matches;
        }
"#;

/// The other methods of `Call`, each with the methods that need it.
const METHODS: [(&[&str], &str); 8] = [
    (&["thenAnswer", "thenReturn", "thenThrow"], "
        Call thenAnswer(Answer answer) {
            stubbed.push(this);
            answers.add(answer);
            return this;
        }
"),
    (&["thenReturn"], "
        Call thenReturn({java.lang.Object} first, {java.lang.Object}... later) {
            thenAnswer(invocation -> first);
            {java.util.Arrays}.stream(later).forEach(this::thenReturn);
            return this;
        }
"),
    (&["thenThrow"], "
        Call thenThrow({java.lang.Throwable} failure) {
            return thenAnswer(invocation -> {
                throw failure;
            });
        }
"),
    (&["verifyTimes"], r#"
        void verifyTimes(int times) {
            long count = received.stream().filter(this::matches).count();
            if (count != times) {
                throw new {java.lang.AssertionError}(count + " calls of " + this + " among " + received);
            }
        }
"#),
    (&["verifyCalled"], r#"
        void verifyCalled() {
            if (received.stream().noneMatch(this::matches)) {
                throw new {java.lang.AssertionError}("no call of " + this + " among " + received);
            }
        }
"#),
    (&["arguments"], "
        <T> {java.util.List}<T> arguments(int position) {
            {java.util.List}<T> values = new {java.util.ArrayList}<>();
            received.stream().filter(this::matches).forEach(it -> values.add(it.getArgument(position)));
            return values;
        }
"),
    (&["getArgument", "arguments"], r#"
        @{java.lang.SuppressWarnings}({"unchecked", "TypeParameterUnusedInFormals"})
        <T> T getArgument(int position) {
            return (T) arguments[position];
        }
"#),
    (&["verifyTimes", "verifyCalled"], "
        @{java.lang.Override}
        public {java.lang.String} toString() {
            return method + {java.util.Arrays}.deepToString(arguments);
        }
"),
];

/// The helper, with only the methods that a suite needs. `is_used` tells whether it mentions a name.
pub(super) fn members(is_used: impl Fn(&str) -> bool) -> Vec<Member> {
    let needed = METHODS
        .iter()
        .filter(|(users, _)| users.iter().any(|it| is_used(it)));
    let methods: String = needed.map(|it| it.1).collect();
    let handler = format!("{HANDLER}{methods}    }}\n}}");
    let sources = [ANY, STUB].into_iter().chain(is_used("on").then_some(ON));
    sources.chain([&*handler]).map(templates::member).collect()
}

/// The call of a method, to be stubbed or verified. None stands for any argument.
pub(super) fn call(
    stub: Expr,
    method: &str,
    arguments: impl Iterator<Item = Option<Expr>>,
) -> Expr {
    let mut all = vec![stub, Expr::Literal(string(&units(method)))];
    all.extend(arguments.map(|it| it.unwrap_or_else(|| Expr::variable("ANY"))));
    // A lone null or array would be taken for the varargs themselves.
    if let [_, _, only] = &mut all[..]
        && (*only == Expr::null() || matches!(only, Expr::Array(..)))
    {
        *only = only.clone().cast(Type::named(OBJECT));
    }
    Expr::function("on", all)
}
