"""Policies as TF-Agents saves them."""

import functools

import numpy as np
import tensorflow as tf
from case import floats, integers, spec
from tf_agents.networks import actor_distribution_network, q_network, q_rnn_network
from tf_agents.policies import actor_policy, greedy_policy, policy_saver, q_policy
from tf_agents.specs import BoundedTensorSpec
from tf_agents.trajectories import time_step

L = tf.keras.layers
BATCH = 3
FEATURES = {"size": integers(BATCH, high=50, dtype=np.int64), "place": floats(BATCH, 4)}
STEP = time_step.time_step_spec({k: spec(k, v[:, 0]) for k, v in FEATURES.items()})
CHOICE = BoundedTensorSpec((), tf.int64, 0, 4, "choice")


def preprocessing():
    def bucket(x):
        place = tf.raw_ops.Bucketize(input=x[:, None], boundaries=[1.0, 5.0, 5.0, 20.0])
        share = tf.cast(place, tf.float32) / 4
        return tf.concat([share, tf.sqrt(share), share * share], -1)

    layers = {"size": L.Lambda(bucket), "place": L.Dense(5)}
    return {"preprocessing_layers": layers, "preprocessing_combiner": L.Concatenate()}


def dqn():
    def with_mask(observation):
        return observation, tf.cast(tf.pad(observation["place"], [[0, 0], [0, 1]]) >= 0, tf.int32)

    network = q_network.QNetwork(STEP.observation, CHOICE, **preprocessing())
    return q_policy.QPolicy(
        STEP, CHOICE, network, observation_and_action_constraint_splitter=with_mask
    )


def recurrent_dqn():
    network = q_rnn_network.QRnnNetwork(STEP.observation, CHOICE, lstm_size=[6], **preprocessing())
    return q_policy.QPolicy(STEP, CHOICE, network)


def actor():
    actions = {"choice": CHOICE, "force": BoundedTensorSpec([2], tf.float32, -1, 3, "force")}
    make = actor_distribution_network.ActorDistributionNetwork
    return actor_policy.ActorPolicy(
        STEP, actions, make(STEP.observation, actions, **preprocessing())
    )


def save(folder, make):
    saver = policy_saver.PolicySaver(greedy_policy.GreedyPolicy(make()))
    saver.save(str(folder / "saved_model"))
    ports = (
        tf.saved_model.load(str(folder / "saved_model"))
        .signatures["action"]
        .structured_input_signature
    )
    inputs = {}
    for port in tf.nest.flatten(ports):
        draw = floats if port.dtype.is_floating else functools.partial(integers, high=2)
        made = draw(BATCH, *port.shape[1:], dtype=port.dtype.as_numpy_dtype)
        inputs[port.name] = FEATURES.get(port.name.split("/")[-1], made)
    return inputs, "action"


CASES = {
    "agents-" + make.__name__.replace("_", "-"): functools.partial(save, make=make)
    for make in (dqn, recurrent_dqn, actor)
}
