package dev.literatim.connector;

import dev.literatim.follow.Policy;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What {@code check} asks of a target, and where the answers go.
 *
 * @param tables as the target will hold them, after the mapping
 * @param histories the tables of their versions and gaps, each once
 * @param owned those of them that the pipeline has created already
 * @param largestRows for a target to fill in that limits the size of an encoded row, in bytes
 */
public record TargetCheck(
        List<Table> tables,
        List<Table> histories,
        Set<TableName> owned,
        Policy policy,
        List<Finding> findings,
        Map<TableName, Long> largestRows) {}
