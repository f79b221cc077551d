#!/usr/bin/env bash
# One shard of a study for each task of a job array, each with a model server of its own.
# Add your site's partition and --gres=gpu:1. A task that is requeued or submitted again resumes.
#
#   job=$(MODEL=gemma-3-4b.gguf sbatch --parsable --array=1-8 study.sbatch study --seeds 20)
#   sbatch --dependency=afterany:$job --wrap 'gilded-void report study --out study'
#
# MODEL is a GGUF file for llama-server, or with SERVER=vllm a model for vLLM. Arguments after
# the folder go to `gilded-void experiment`.

#SBATCH --job-name=gilded-void
#SBATCH --array=1-8
#SBATCH --cpus-per-task=4
#SBATCH --time=24:00:00
#SBATCH --requeue

set -euo pipefail
out=${1:?name the folder for the study}
model=${MODEL:?set MODEL}
jobs=${JOBS:-4}
# Tasks may share a node, and each has a job number of its own.
port=$((20000 + SLURM_JOB_ID % 10000))

if [[ ${SERVER:-llama-server} == vllm ]]; then
    vllm serve "$model" --host 127.0.0.1 --port $port --max-model-len 8192 &
else
    llama-server -m "$model" --alias "$(basename "$model")" --host 127.0.0.1 --port $port \
        -np "$jobs" -c $((8192 * jobs)) -t "${SLURM_CPUS_PER_TASK:-1}" &
fi &>"slurm-${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID.server.log"
server=$!
trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
until curl -fs --noproxy '*' -o /dev/null "http://127.0.0.1:$port/health"; do
    kill -0 $server 2>/dev/null || { echo "The model server did not start; see its log." >&2 && exit 1; }
    sleep 2
done

# Set SHARDS to the first array's size when submitting only some of its tasks again.
gilded-void experiment --out "$out" --shard "$SLURM_ARRAY_TASK_ID/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}" \
    --backend openai --url "127.0.0.1:$port" --jobs "$jobs" --parallel "$jobs" "${@:2}" &
# The study would wait for ever on a dead server, so the task ends when either does.
wait -n
kill -0 $server 2>/dev/null || { echo "The model server died; submit this task again." >&2 && exit 1; }
