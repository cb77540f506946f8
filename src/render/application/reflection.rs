//! The helpers by which a suite reaches private members.

use crate::catalog::spelling::mark;
use crate::render::imports::marked;

/// Opens the name of a helper, so that a file can tell whether it needs it.
pub(in crate::render) const REFLECTS: char = '\u{f}';

/// Stand-ins for Spring's `ReflectionTestUtils`, of those that a text uses.
pub(in crate::render) fn helpers(text: &str) -> String {
    let [object, string, class, field, method, failure, error] = [
        "Object",
        "String",
        "Class",
        "reflect.Field",
        "reflect.Method",
        "ReflectiveOperationException",
        "AssertionError",
    ]
    .map(|it| mark(&format!("java.lang.{it}")));
    let cause = mark("java.lang.reflect.InvocationTargetException");
    let unchecked = mark("java.lang.RuntimeException");
    let set_field = format!(
        r#"
    private static void setField({object} target, {string} name, {object} value) {{
        for ({class}<?> type = target.getClass(); type != null; type = type.getSuperclass()) {{
            for ({field} field : type.getDeclaredFields()) {{
                if (field.getName().equals(name)) {{
                    try {{
                        field.setAccessible(true);
                        field.set(target, value);
                        return;
                    }} catch ({failure} e) {{
                        throw new {error}(e);
                    }}
                }}
            }}
        }}
        throw new {error}("no field " + name);
    }}
"#
    );
    let set_hidden_field = format!(
        r#"
    private static void setHiddenField({object} target, {class}<?> owner, {string} name, {object} value) {{
        try {{
            {field} field = owner.getDeclaredField(name);
            field.setAccessible(true);
            field.set(target, value);
        }} catch ({failure} e) {{
            throw new {error}(e);
        }}
    }}
"#
    );
    let invoke_method = format!(
        r#"
    private static void invokeMethod({object} target, {string} name, {object}... arguments) {{
        for ({class}<?> type = target.getClass(); type != null; type = type.getSuperclass()) {{
            for ({method} method : type.getDeclaredMethods()) {{
                if (method.getName().equals(name)
                        && method.getParameterCount() == arguments.length) {{
                    try {{
                        method.setAccessible(true);
                        method.invoke(target, arguments);
                        return;
                    }} catch ({cause} e) {{
                        if (e.getCause() instanceof {unchecked}) {{
                            throw ({unchecked}) e.getCause();
                        }}
                        throw new {error}(e.getCause());
                    }} catch ({failure} e) {{
                        throw new {error}(e);
                    }}
                }}
            }}
        }}
        throw new {error}("no method " + name);
    }}
"#
    );
    let all = [
        ("setField", set_field),
        ("setHiddenField", set_hidden_field),
        ("invokeMethod", invoke_method),
    ]
    .into_iter();
    all.filter(|(name, _)| marked(text, REFLECTS).any(|it| it == *name))
        .map(|it| it.1)
        .collect()
}
