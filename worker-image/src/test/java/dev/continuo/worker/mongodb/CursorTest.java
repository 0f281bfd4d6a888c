package dev.continuo.worker.mongodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.continuo.protocol.Problem;
import dev.continuo.worker.runtime.ProblemException;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Test;

class CursorTest {
    @Test
    void aPrimaryThatGivesNoTimeYetIsWaitedFor() {
        Problem problem = catchThrowableOfType(
                        ProblemException.class, () -> Cursor.operationTime(BsonDocument.parse("{ok: 1}")))
                .problem();
        assertThat(problem.reason()).isEqualTo("NoPrimary");
        assertThat(problem.kind()).isNotEqualTo(Problem.Kind.Blocked);
    }
}
