import type { Contract, Plan, PlanProblem, TaskId } from "../../api/protocol.generated";
import { t } from "../../i18n";
import { commandLine } from "../commands";
import { labelOf } from "../contract";

export function newTask(tasks: Contract[]): Contract {
  const taken = new Set(tasks.map((task) => task.id));
  let number = tasks.length + 1;
  while (taken.has(`task-${number}`)) number += 1;
  return {
    id: `task-${number}`,
    title: null,
    role: "coder",
    engine: null,
    access: null,
    objective: "",
    depends_on: [],
    allowed_reads: [],
    allowed_writes: [],
    forbidden_scope: [],
    acceptance_criteria: [],
    stop_conditions: [],
    expected_files: [],
    checks: [],
    independent_review_required: false,
    timeout_seconds: null,
    may_split: false,
    defer_checks: false,
  };
}

/** Also takes the task out of its dependants. */
export function withoutTask(tasks: Contract[], index: number): Contract[] {
  const removed = tasks[index]?.id;
  return tasks
    .toSpliced(index, 1)
    .map((task) => ({ ...task, depends_on: task.depends_on.filter((id) => id !== removed) }));
}

/** Every check of the plan and its tasks, once. */
export function planCommands(plan: Plan): string[] {
  const commands = [...plan.checks, ...plan.tasks.flatMap((task) => task.checks)];
  return [...new Set(commands.filter((command) => command.length > 0).map(commandLine))];
}

export function tasksOf(problem: PlanProblem): TaskId[] {
  if (problem.problem === "cycle") return problem.tasks;
  return "task" in problem && problem.task !== null ? [problem.task] : [];
}

export function describeProblem(problem: PlanProblem, tasks: Contract[]): string {
  const words = t().problems;
  const names = tasksOf(problem).map((id) => labelOf(tasks, id));
  const [task = ""] = names;
  switch (problem.problem) {
    case "no_tasks":
      return words.no_tasks;
    case "too_many_tasks":
      return words.too_many_tasks(problem.limit);
    case "bad_id":
    case "duplicate_id":
      return words[problem.problem](problem.task);
    case "no_objective":
    case "zero_timeout":
      return words[problem.problem](task);
    case "unknown_role":
      return words.unknown_role(task, problem.role);
    case "unknown_engine":
      return words.unknown_engine(task, problem.engine);
    case "unknown_dependency":
      return words.unknown_dependency(task, problem.dependency);
    case "cycle":
      return words.cycle([...names, task].join(" → "));
    case "bad_path":
      return words.bad_path(task, problem.path);
    case "bad_check":
      return problem.task === null ? words.bad_plan_check : words.bad_check(task);
  }
}
