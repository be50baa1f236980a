package dev.literatim.compare;

import dev.literatim.schema.Refusal;

/** The target refused a statement, for a reason that will not pass by itself. */
public class TargetRejection extends Refusal {
    private static final long serialVersionUID = 1;

    private final String answer;

    protected TargetRejection(String message, String answer, Throwable cause) {
        super(message, cause);
        this.answer = answer;
    }

    /** In the server's own words. */
    public String answer() {
        return answer;
    }
}
