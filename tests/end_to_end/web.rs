//! Controllers through MockMvc and MapStruct's mappers, on Spring 5 and Mockito 4.

use crate::applications::assert_has;
use crate::workspace::{Workspace, succeeded};

#[test]
fn controllers_are_sent_requests_that_kill_the_mutants_of_their_annotations() {
    let hotel = Workspace::with_dependencies("hotel");

    let flags = "--classpath @path --class hotel.*Controller --class hotel.Lobby --junit 4 --evaluations 8000 --jobs 1";
    let run = hotel.finish("out", succeeded(&mut hotel.command("out", flags)));

    assert_has(
        &hotel.read("out/hotel/GuestControllerGeneratedTest.java"),
        &[
            ".param(\"passport\", \"123456\")",
            ".param(\"id\", ",
            "model().attributeHasFieldErrorCode(\"guest\", ",
            "verify(events).publishEvent(",
            "request().attribute(\"topic\", \"arrival\")",
            "redirectedUrl(\"/guests\")",
            "flash().attribute(\"message\", \"Welcome\")",
            "assertEquals(IllegalStateException.class, thrown.getCause().getClass());",
        ],
    );
    assert_has(
        &hotel.read("out/hotel/StayControllerGeneratedTest.java"),
        &[
            "setField(stayMapper, \"guestMapper\", guestMapper);",
            ".setControllerAdvice(new Errors())",
            "get(\"/api/floors/1/rooms/2\")",
            "content().string(\"Nobody stays there\")",
            "status().isBadRequest()",
            r#"\"nights\": 31"#,
            "header().string(\"Location\", ",
            "verify(register).cancel(\"reference\", \"ada\");",
        ],
    );
    assert_has(
        &hotel.read("out/hotel/LobbyGeneratedTest.java"),
        &[
            "new MockHttpSession()",
            "mock(Register.class)",
            "assertEquals(\"Welcome back\", ",
        ],
    );
    for class in run.report["classes"].as_array().unwrap() {
        assert_eq!(class["drop_reasons"], serde_json::json!([]));
        assert_eq!(class["uncovered"], serde_json::json!([]));
        assert_eq!(class["mutation"]["survivors"], serde_json::json!([]));
    }
}
