"""Converts Keras networks with seeded weights to TFLite files, for `compare_tflite.py`.

It needs TensorFlow, so CI does not run it. Usage: convert_keras.py FOLDER [NETWORK...]
"""

import sys
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from keras import layers

IMAGE = (96, 96, 3)


def application(make):
    return lambda: make(input_tensor=keras.Input(IMAGE, batch_size=1), weights=None, classes=10)


def u_net():
    def block(x, channels):
        return layers.ReLU()(layers.BatchNormalization()(layers.Conv2D(channels, 3, 1, "same")(x)))

    ways_up = [
        layers.Conv2DTranspose(8, 3, 2, "same", activation="relu"),
        layers.UpSampling2D(interpolation="bilinear"),
        layers.Conv2DTranspose(16, 2, 2),
        layers.UpSampling2D(),
    ]
    x = image = keras.Input(IMAGE, batch_size=1)
    skips = []
    for channels in [8, 16, 24, 32]:
        skips.append(block(x, channels))
        x = layers.MaxPool2D()(skips[-1])
    for up, skip in zip(reversed(ways_up), reversed(skips), strict=True):
        x = block(layers.Concatenate()([up(x), skip]), skip.shape[-1])
    return keras.Model(image, layers.Conv2D(3, 1, activation="softmax")(x))


def sequence_classifier(*body):
    head = layers.Dense(5, activation="softmax")
    return keras.Sequential([keras.Input((20, 32), batch_size=1), *body, head])


def transformer():
    x = tokens = keras.Input((20, 32), batch_size=1)
    x = layers.LayerNormalization()(x + layers.MultiHeadAttention(4, 8)(x, x, use_causal_mask=True))
    x = layers.LayerNormalization()(x + layers.Dense(32)(layers.Dense(64, activation="gelu")(x)))
    return keras.Model(tokens, layers.Dense(5)(layers.GlobalAveragePooling1D()(x)))


NETWORKS = {
    "mobilenet_v3": application(keras.applications.MobileNetV3Small),
    "efficientnet_b0": application(keras.applications.EfficientNetB0),
    "u_net": u_net,
    "lstm": lambda: sequence_classifier(
        layers.Bidirectional(layers.LSTM(32, return_sequences=True)), layers.LSTM(48)
    ),
    "unrolled_lstm": lambda: sequence_classifier(layers.LSTM(48, unroll=True)),
    "gru": lambda: sequence_classifier(layers.Conv1D(32, 3, dilation_rate=2), layers.GRU(32)),
    "transformer": transformer,
}


def calibrate_batch_norms(model, samples):
    """Without this, the activations of an untrained network vanish."""
    norms = [layer for layer in model.layers if isinstance(layer, layers.BatchNormalization)]
    for norm in norms:
        norm.momentum = 0.0
    if norms:
        model(samples, training=True)


def convert(model, form, samples):
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    if form != "float":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if form == "float16":
        converter.target_spec.supported_types = [tf.float16]
    if form == "int8":
        converter.representative_dataset = lambda: ([sample[None]] for sample in samples)
        converter.inference_input_type = converter.inference_output_type = tf.int8
    return converter.convert()


def main(folder, *names):
    for name in names or NETWORKS:
        keras.utils.set_random_seed(1)
        model = NETWORKS[name]()
        samples = np.random.standard_normal((8, *model.input_shape[1:])).astype(np.float32)
        calibrate_batch_norms(model, samples)
        # TensorFlow 2.22 crashes while it calibrates a loop.
        for form in ["float", "float16", "dynamic", *([] if name in ["lstm", "gru"] else ["int8"])]:
            Path(folder, f"{name}_{form}.tflite").write_bytes(convert(model, form, samples))


if __name__ == "__main__":
    main(*sys.argv[1:])
