package dev.literatim.capture.log;

import dev.literatim.capture.SourceSettings;
import dev.literatim.schema.Refusal;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The source's log lacks changes that came after the pipeline's position. Only a new copy makes up for them. */
public class Gap extends Refusal {
    private static final long serialVersionUID = 1;
    private static final Logger LOG = LoggerFactory.getLogger(Gap.class);

    public Gap(String finding) {
        this(finding, "", null);
    }

    /** The advice continues the sentence that gives the remedy. */
    public Gap(String finding, String advice, @Nullable Throwable cause) {
        super(finding + "\nPass --on-purge recopy to copy every table again" + advice + ".", cause);
    }

    /** Throws this gap, or only warns of it if the user has chosen a new copy over a stop. */
    public void throwOrWarn(SourceSettings.OnPurge onPurge) {
        if (onPurge == SourceSettings.OnPurge.STOP) {
            throw this;
        }
        LOG.warn("{}", String.valueOf(getMessage()).lines().findFirst().orElse(""));
    }
}
